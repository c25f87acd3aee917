#include "server/races/title.h"

#include "common/buffer.h"
#include "common/text.h"
#include "server/symbols/name.h"

#include <ctype.h>

enum { TITLE_NAME_MAX_BYTES = 120, SEARCH_MAX_SITES = 200 };

static struct str site_name(struct arena *arena, const struct site *site) {
    const struct spot *spot = &site->spot;
    return text_cut(name_with_place(arena, spot->function, spot->path, spot->line),
                    TITLE_NAME_MAX_BYTES);
}

// A site of another name that collides with the race's first, or NULL.
static const struct site *find_partner(struct arena *arena, const struct race *race) {
    const struct site *first = race->sites.items[0];
    struct str name = site_name(arena, first);
    VEC_EACH (pair, &first->pairs) {
        VEC_EACH (site, &(*pair)->sites) {
            if (*site != first && !str_equal(site_name(arena, *site), name))
                return *site;
        }
    }
    return NULL;
}

struct str race_title(struct arena *arena, const struct race *race) {
    struct str first = site_name(arena, race->sites.items[0]);
    const struct site *partner = find_partner(arena, race);
    struct str second = partner ? site_name(arena, partner) : STR("itself");
    SCOPED(buffer_release) struct buffer title = {0};
    bool has_both_stacks = false;
    VEC_EACH (pair, &race->sites.items[0]->pairs)
        has_both_stacks |= (*pair)->sites.count > 1;
    if (str_equal(race->kind, STR("data race")) && has_both_stacks) {
        buffer_format(&title, "%.*s races with %.*s", STR_ARG(first), STR_ARG(second));
    } else {
        struct str kind = race->kind;
        if (str_starts(kind, STR("lock-order-inversion")))
            kind = STR("potential deadlock");
        buffer_format(&title, "%.*s %s %.*s", STR_ARG(text_cut(kind, TITLE_NAME_MAX_BYTES)),
                      partner ? "between" : "in", STR_ARG(first));
        title.ptr[0] = (char)toupper((unsigned char)title.ptr[0]);
        if (partner)
            buffer_format(&title, " and %.*s", STR_ARG(second));
    }
    struct str library = race->sites.items[0]->spot.library;
    if (library.len > 0)
        buffer_format(&title, " (inside %.*s)", STR_ARG(text_cut(library, TITLE_NAME_MAX_BYTES)));
    return arena_copy(arena, buffer_str(&title));
}

struct str race_search_text(struct arena *arena, const struct race *race) {
    SCOPED(buffer_release) struct buffer text = {0};
    buffer_add(&text, race->name);
    for (size_t i = 0; i < race->sites.count && i < SEARCH_MAX_SITES; i++) {
        const struct spot *spot = &race->sites.items[i]->spot;
        const struct str parts[] = {spot->function, spot->path, spot->library};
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
    buffer_format(&seed, "%.*s\n%.*s\n%.*s\n%.*s", STR_ARG(race->kind), STR_ARG(site->spot.path),
                  STR_ARG(site->spot.function), STR_ARG(site->anchor.tokens));
    // Many races can look alike, and none should have to count past all the others.
    if (attempt > 0)
        buffer_format(&seed, "\n%u %s", site->spot.line, attempt > 1 ? digest_random().hex : "");
    struct digest digest = digest_of(buffer_str(&seed));
    return arena_copy(arena, (struct str){digest.hex, RACE_NAME_LEN});
}
