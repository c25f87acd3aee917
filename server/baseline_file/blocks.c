#include "server/baseline_file/blocks.h"

#include "common/date.h"
#include "server/baseline_file/fields.h"

enum { DAY_LEN = sizeof("2026-01-31") - 1 };

struct block_site {
    struct state state;
    int64_t accepted_on, ignored_on;
    size_t first_number; // Of its lines.
    size_t line_count, anchor_count;
};

struct reasons {
    struct str accepted, ignored;
};

static bool eat_day(struct str *text, int64_t *day) {
    if (!date_read(str_slice(*text, 1, 1 + DAY_LEN), day))
        return false;
    *text = str_slice(*text, 1 + DAY_LEN, text->len);
    return true;
}

// Leaves the caption.
static bool eat_state(struct str *text, struct block_site *site) {
    struct state *state = &site->state;
    state->accepted_tree = state->ignore.tree = BASELINE_FILE_TREE;
    state->is_accepted = str_eat(text, STR("accepted"));
    if (state->is_accepted)
        eat_day(text, &site->accepted_on);
    if (str_eat(text, state->is_accepted ? STR(", ignored") : STR("ignored"))) {
        state->ignore.until = FOR_EVER;
        eat_day(text, &site->ignored_on);
        if (str_eat(text, STR(" until")) && !eat_day(text, &state->ignore.until))
            return false;
    }
    return (state->is_accepted || state->ignore.until > 0) && str_eat(text, STR(" at "));
}

static struct str site_key(struct arena *arena, struct str race, struct str caption) {
    return arena_format(arena, "%.*s %.*s", STR_ARG(race), STR_ARG(caption));
}

// A merge may have kept two states of one site. Both hold.
static bool read_site(struct blocks *blocks, struct str race, struct str text, size_t number) {
    struct block_site read = {.first_number = number};
    if (!eat_state(&text, &read))
        return false;
    struct map_entry *entry =
        map_entry(blocks->arena, &blocks->sites, site_key(blocks->arena, race, text));
    if (!entry->value)
        *(struct block_site *)(entry->value = ARENA_NEW(blocks->arena, struct block_site, 1)) =
            read;
    struct block_site *site = entry->value;
    site->state = state_inherit(site->state, &read.state);
    site->accepted_on = site->accepted_on ? site->accepted_on : read.accepted_on;
    site->ignored_on = site->ignored_on ? site->ignored_on : read.ignored_on;
    site->line_count++;
    return true;
}

static struct reasons *reasons_of(struct blocks *blocks, struct str race) {
    struct map_entry *entry = map_entry(blocks->arena, &blocks->reasons, race);
    if (!entry->value)
        entry->value = ARENA_NEW(blocks->arena, struct reasons, 1);
    return entry->value;
}

// People write these by hand too, so a backslash that starts no escape is itself.
static void add_reason(struct arena *arena, struct str *all, struct str text) {
    struct str reason;
    if (!field_read(arena, text, &reason))
        reason = text;
    *all =
        arena_format(arena, "%.*s%s%.*s", STR_ARG(*all), all->len > 0 ? "\n" : "", STR_ARG(reason));
}

bool blocks_read_line(struct blocks *blocks, struct str line, size_t number, struct error *err) {
    struct str text = blanks_collapse(blocks->arena, line);
    struct str race = {0};
    str_next(&text, ' ', &race);
    if (str_eat(&text, STR(WHY_ACCEPTED)))
        add_reason(blocks->arena, &reasons_of(blocks, race)->accepted, text);
    else if (str_eat(&text, STR(WHY_IGNORED)))
        add_reason(blocks->arena, &reasons_of(blocks, race)->ignored, text);
    else if (!str_starts(text, STR("race ")) && !read_site(blocks, race, text, number))
        return error_set(err, ERR_INVALID,
                         "after a race's id it has no state such as `accepted 2026-01-31 at` or "
                         "`ignored until 2026-01-31 at`, and it is no entry with tabs");
    return true;
}

bool blocks_decide(struct blocks *blocks, struct str race, struct site *site) {
    struct block_site *listed =
        map_get(&blocks->sites, site_key(blocks->arena, race, site_caption(blocks->arena, site)));
    // Sites that nothing tells apart are counted.
    if (!listed || (listed->anchor_count++ >= listed->line_count && site->anchor.tokens.len == 0))
        return false;
    const struct reasons *reasons = reasons_of(blocks, race);
    site->state = listed->state;
    if (site->state.ignore.until > 0)
        site->state.ignore.reason = reasons->ignored;
    site->listing->accept_reason = reasons->accepted;
    site->listing->accepted_on = listed->accepted_on;
    site->listing->ignored_on = listed->ignored_on;
    return true;
}

void blocks_warn_of_unused(const struct blocks *blocks, str_vec *warnings) {
    size_t count = 0;
    size_t first = 0;
    MAP_EACH (entry, &blocks->sites) {
        const struct block_site *site = entry->value;
        if (site->anchor_count == 0 && count++ == 0)
            first = site->first_number;
    }
    if (count > 0)
        VEC_PUSH(blocks->arena, warnings,
                 arena_format(blocks->arena,
                              "Line %zu of the baseline file%s lets nothing pass, as no `site` "
                              "line further down agrees with it. One of them was edited, or a "
                              "merge has kept this one. The next `racebook accept` drops it.",
                              first, count > 1 ? ", like others," : ""));
}
