#include "server/races/title.h"

#include "common/buffer.h"
#include "common/report_kind.h"
#include "common/text.h"
#include "server/source/words.h"
#include "server/symbols/name.h"

#include <ctype.h>

enum {
    TITLE_MAX_NAMES = 3,
    TITLE_MAX_PLACES = 8,
    TITLE_NAME_MAX_BYTES = 120,
    SEARCH_MAX_SITES = 200
};

static struct str site_name(struct arena *arena, const struct site *site, bool is_short) {
    const struct location *location = &site->location;
    bool is_lambda = str_ends(location->function, STR(LAMBDA_ENDING));
    struct str name =
        is_short && !is_lambda ? function_short(location->function) : location->function;
    // Beside its data, a closure is told well enough by the function that it stands in.
    if (is_short && site->anchor.definition.len > 0 && str_eat_end(&name, STR(".fun")))
        name = arena_format(arena, "%.*s.%.*s", STR_ARG(name), STR_ARG(site->anchor.definition));
    name = name_with_place(arena, name, location->path, location->line);
    // All of C++'s lambdas have the one name, and all of a function's the other.
    if ((is_lambda || str_equal(name, STR("operator()"))) && location->line > 0)
        name = arena_format(arena, "%.*s at %.*s:%u", STR_ARG(name),
                            STR_ARG(str_after_last(location->path, '/')), location->line);
    return text_cut(name, TITLE_NAME_MAX_BYTES);
}

// The different names of the race's sites, oldest first.
static str_vec list_names(struct arena *arena, const struct race *race) {
    str_vec names = {0};
    struct map seen = {0};
    VEC_EACH (site, &race->sites) {
        struct str name = site_name(arena, *site, false);
        if (map_add(arena, &seen, name))
            VEC_PUSH(arena, &names, name);
    }
    return names;
}

// "A", "A and B", "A, B and C" or "A, B and 3 more".
static void add_names(struct buffer *title, const struct str *names, size_t count, size_t max) {
    for (size_t i = 0; i < count && i < max; i++) {
        bool is_last = i + 1 == count || i + 1 == max;
        buffer_add(title, i == 0 ? STR("") : is_last ? STR(" and ") : STR(", "));
        if (is_last && i + 1 < count)
            buffer_format(title, "%zu more", count - i);
        else
            buffer_add(title, names[i]);
    }
}

// As a write spells it, since a read may be a pattern or go through an alias.
static struct str race_data(const struct race *race) {
    struct str data = {0};
    VEC_EACH (site, &race->sites) {
        const struct location *location = &(*site)->location;
        if (location->data.len > 0 && location->writes)
            return location->data;
        data = data.len > 0 ? data : location->data;
    }
    return data;
}

enum { DOES_READ = 1, DOES_WRITE = 2 };

// "Stats.record writes, Stats.count reads".
static void add_deeds(struct buffer *title, struct arena *arena, const struct race *race,
                      bool has_both_stacks) {
    static const char *const verbs[] = {"touches it", "reads", "writes", "writes and reads"};
    struct map deeds = {0};
    for (int writers = 1; writers >= 0; writers--) {
        VEC_EACH (site, &race->sites) {
            const struct location *location = &(*site)->location;
            if (location->writes != writers)
                continue;
            struct map_entry *entry = map_entry(arena, &deeds, site_name(arena, *site, true));
            entry->value = entry->value ? entry->value : ARENA_NEW(arena, int, 1);
            *(int *)entry->value |= writers ? DOES_WRITE : location->column > 0 ? DOES_READ : 0;
        }
    }
    size_t count = deeds.entries.count;
    size_t shown = count > TITLE_MAX_NAMES ? TITLE_MAX_NAMES - 1 : count;
    for (size_t i = 0; i < shown; i++)
        buffer_format(title, "%s%s %s", i > 0 ? ", " : "", deeds.entries.items[i].key.ptr,
                      verbs[*(int *)deeds.entries.items[i].value]);
    if (shown < count)
        buffer_format(title, ", and %zu more", count - shown);
    else if (count == 1 && has_both_stacks)
        buffer_add(title, STR(" in two threads"));
}

// The library of a site that is not the project's, or the runtime's function that a site calls.
static struct str race_inside(const struct race *race, bool has_data) {
    VEC_EACH (site, &race->sites) {
        const struct location *location = &(*site)->location;
        bool is_primitive =
            str_starts(location->callee, STR("caml_")) &&
            !words_start("caml_modify caml_initialize caml_c_call caml_call_gc", location->callee);
        if (location->library.len > 0 && site == race->sites.items)
            return location->library;
        if (location->library.len == 0 && is_primitive && !has_data && !race->is_set)
            return location->callee;
    }
    return STR("");
}

struct str race_title(struct arena *arena, const struct race *race) {
    str_vec names = list_names(arena, race);
    bool has_both_stacks = false;
    VEC_EACH (pair, &race->pairs)
        has_both_stacks |= (*pair)->sites.count > 1;
    SCOPED(buffer_release) struct buffer title = {0};
    const struct report_kind *known = report_kind_of(race->kind);
    struct str data = text_cut(race_data(race), TITLE_NAME_MAX_BYTES);
    if (data.len > 0)
        buffer_format(&title, "%.*s: ", STR_ARG(data));
    if (data.len > 0 && known->is_plain_race) {
        add_deeds(&title, arena, race, has_both_stacks);
    } else if (!known->is_plain_race || !has_both_stacks) {
        struct str kind = known->short_name ? str_from(known->short_name) : race->kind;
        buffer_format(&title, "%.*s %s ", STR_ARG(text_cut(kind, TITLE_NAME_MAX_BYTES)),
                      names.count > 1 ? "between" : "in");
        if (data.len == 0)
            title.ptr[0] = (char)toupper((unsigned char)title.ptr[0]);
        add_names(&title, names.items, names.count, TITLE_MAX_NAMES);
    } else if (names.count > 2) {
        add_names(&title, names.items, names.count, TITLE_MAX_NAMES);
        buffer_add(&title, STR(" race"));
    } else {
        for (size_t i = 0; i < 2; i++) {
            buffer_add(&title, i > 0 ? STR(" races with ") : STR(""));
            buffer_add(&title, i < names.count ? names.items[i] : STR("itself"));
        }
    }
    struct str library = race_inside(race, data.len > 0);
    if (library.len > 0)
        buffer_format(&title, " (inside %.*s)", STR_ARG(text_cut(library, TITLE_NAME_MAX_BYTES)));
    return arena_copy(arena, buffer_str(&title));
}

struct str race_title_with_places(struct arena *arena, const struct race *race) {
    str_vec places = {0};
    struct map seen = {0};
    VEC_EACH (site, &race->sites) {
        const struct location *location = &(*site)->location;
        // Without a checkout, the outer folders are those of whichever machine built it.
        struct str folder = str_slice(location->path, 0, str_find_last(location->path, STR("/")));
        size_t outer =
            location->file_hash.len > 0 ? 0 : folder.len - str_after_last(folder, '/').len;
        struct str file =
            text_cut(str_slice(location->path, outer, SIZE_MAX), TITLE_NAME_MAX_BYTES);
        struct str place = arena_format(arena, "%.*s:%u", STR_ARG(file), location->line);
        if (location->line > 0 && map_add(arena, &seen, place))
            VEC_PUSH(arena, &places, place);
    }
    SCOPED(buffer_release) struct buffer title = {0};
    buffer_add(&title, race_title(arena, race));
    buffer_add(&title, places.count > 0 ? STR(TITLE_PLACES_START) : STR(""));
    add_names(&title, places.items, places.count, TITLE_MAX_PLACES);
    return arena_copy(arena, buffer_str(&title));
}

void races_find_namesakes(const struct race_graph *graph) {
    SCOPED(arena_release) struct arena scratch = {0};
    struct map by_title = {0};
    VEC_EACH (each, &graph->races) {
        struct race *race = *each;
        if (race->merged_into || race->sites.count == 0 || (race->id && !race->has_members))
            continue;
        SCOPED(arena_release) struct arena arena = {0};
        struct map_entry *entry = map_entry(&scratch, &by_title, race_title(&arena, race));
        struct race *namesake = entry->value;
        if (namesake)
            namesake->has_namesake = race->has_namesake = true;
        entry->value = race;
    }
}

struct str race_search_text(struct arena *arena, const struct race *race, struct str title) {
    SCOPED(buffer_release) struct buffer text = {0};
    buffer_add(&text, race->name);
    buffer_add_char(&text, '\n');
    text_add_valid(&text, title);
    for (size_t i = 0; i < race->sites.count && i < SEARCH_MAX_SITES; i++) {
        const struct location *location = &race->sites.items[i]->location;
        const struct str parts[] = {location->function, location->path, location->library,
                                    location->data};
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
