#include "server/races/title.h"

#include "common/buffer.h"
#include "common/report_kind.h"
#include "common/text.h"
#include "server/symbols/name.h"

#include <ctype.h>

enum { TITLE_MAX_NAMES = 3, TITLE_NAME_MAX_BYTES = 120, SEARCH_MAX_SITES = 200 };

static struct str site_name(struct arena *arena, const struct site *site) {
    const struct location *location = &site->location;
    struct str name = name_with_place(arena, location->function, location->path, location->line);
    // All of C++'s lambdas have this name.
    if (str_equal(name, STR("operator()")) && location->line > 0)
        name = arena_format(arena, "operator() at %.*s:%u",
                            STR_ARG(str_after_last(location->path, '/')), location->line);
    return text_cut(name, TITLE_NAME_MAX_BYTES);
}

// The different names of the race's sites, oldest first.
static str_vec list_names(struct arena *arena, const struct race *race) {
    str_vec names = {0};
    struct map seen = {0};
    VEC_EACH (site, &race->sites) {
        struct str name = site_name(arena, *site);
        if (map_add(arena, &seen, name))
            VEC_PUSH(arena, &names, name);
    }
    return names;
}

// "A", "A and B", "A, B and C" or "A, B and 3 more".
static void add_names(struct buffer *title, const struct str *names, size_t count) {
    for (size_t i = 0; i < count && i < TITLE_MAX_NAMES; i++) {
        bool is_last = i + 1 == count || i + 1 == TITLE_MAX_NAMES;
        buffer_add(title, i == 0 ? STR("") : is_last ? STR(" and ") : STR(", "));
        if (is_last && i + 1 < count)
            buffer_format(title, "%zu more", count - i);
        else
            buffer_add(title, names[i]);
    }
}

struct str race_title(struct arena *arena, const struct race *race) {
    str_vec names = list_names(arena, race);
    bool has_both_stacks = false;
    VEC_EACH (pair, &race->pairs)
        has_both_stacks |= (*pair)->sites.count > 1;
    SCOPED(buffer_release) struct buffer title = {0};
    const struct report_kind *known = report_kind_of(race->kind);
    if (!known->is_plain_race || !has_both_stacks) {
        struct str kind = known->short_name ? str_from(known->short_name) : race->kind;
        buffer_format(&title, "%.*s %s ", STR_ARG(text_cut(kind, TITLE_NAME_MAX_BYTES)),
                      names.count > 1 ? "between" : "in");
        title.ptr[0] = (char)toupper((unsigned char)title.ptr[0]);
        add_names(&title, names.items, names.count);
    } else if (names.count > 2) {
        add_names(&title, names.items, names.count);
        buffer_add(&title, STR(" race"));
    } else {
        for (size_t i = 0; i < 2; i++) {
            buffer_add(&title, i > 0 ? STR(" races with ") : STR(""));
            buffer_add(&title, i < names.count ? names.items[i] : STR("itself"));
        }
    }
    struct str library = race->sites.items[0]->location.library;
    if (library.len > 0)
        buffer_format(&title, " (inside %.*s)", STR_ARG(text_cut(library, TITLE_NAME_MAX_BYTES)));
    return arena_copy(arena, buffer_str(&title));
}

struct str race_search_text(struct arena *arena, const struct race *race) {
    SCOPED(buffer_release) struct buffer text = {0};
    buffer_add(&text, race->name);
    for (size_t i = 0; i < race->sites.count && i < SEARCH_MAX_SITES; i++) {
        const struct location *location = &race->sites.items[i]->location;
        const struct str parts[] = {location->function, location->path, location->library};
        for (size_t part = 0; part < COUNT(parts); part++) {
            if (!str_contains(buffer_str(&text), parts[part])) {
                buffer_add_char(&text, '\n');
                text_add_valid(&text, parts[part]);
            }
        }
    }
    return arena_copy(arena, buffer_str(&text));
}

struct str race_propose_name(struct arena *arena, const struct race *race, unsigned attempt) {
    const struct site *site = race->sites.items[0];
    SCOPED(buffer_release) struct buffer seed = {0};
    buffer_format(&seed, "%.*s\n%.*s\n%.*s\n%.*s", STR_ARG(race->kind),
                  STR_ARG(site->location.path), STR_ARG(site->location.function),
                  STR_ARG(site->anchor.tokens));
    // Many races can look alike, and none should have to count past all the others.
    if (attempt > 0)
        buffer_format(&seed, "\n%u %s", site->location.line,
                      attempt > 1 ? digest_random().hex : "");
    struct digest digest = digest_of(buffer_str(&seed));
    return arena_copy(arena, (struct str){digest.hex, RACE_NAME_LEN});
}
