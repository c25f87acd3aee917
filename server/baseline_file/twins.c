#include "server/baseline_file/twins.h"

struct finder {
    struct code *code;
    struct arena *arena;
    struct twins twins;
    struct move_targets changed;
    struct map occurrences; // Within one graph: a key to how many sites have had it.
};

struct placed_site *twins_place_of(const struct twins *twins, const struct site *site) {
    return map_get(&twins->by_site, MAP_KEY(site));
}

static void place(struct finder *finder, struct site *site, placed_vec *list) {
    struct placed_site *placed = ARENA_NEW(finder->arena, struct placed_site, 1);
    *placed = (struct placed_site){.site = site, .now = *site};
    struct site *now = &placed->now;
    if (site_locate(finder->code, now) || site_follow(finder->code, now, &finder->changed))
        site_refresh(finder->code, now, 0);
    else
        placed->is_gone = site_is_lost(finder->code, now);
    map_entry(finder->arena, &finder->twins.by_site, MAP_KEY(site))->value = placed;
    VEC_PUSH(finder->arena, list, placed);
}

static site_vec set_of(const struct site *site) {
    return site->race->is_set && site->pairs.count > 0 ? site->pairs.items[0]->sites
                                                       : (site_vec){0};
}

// What is left of a deadlock would vouch for another one.
static void break_sets(const struct finder *finder, const placed_vec *list) {
    VEC_EACH (placed, list) {
        site_vec set = set_of((*placed)->site);
        VEC_EACH (member, &set) {
            const struct placed_site *other = twins_place_of(&finder->twins, *member);
            (*placed)->is_gone |= other && other->is_gone;
        }
    }
}

static struct str location_text(struct arena *arena, const struct site *site) {
    const struct location *location = &site->location;
    bool is_anchored = site->anchor.tokens.len > 0;
    // An anchor's line is only one of those that it covers, so its tokens tell it.
    return arena_format(arena, "%.*s\t%d %.*s\t%.*s\t%.*s\t%.*s\t%.*s", STR_ARG(location->kind),
                        location->precision == PRECISION_LINE,
                        STR_ARG(location->library.len > 0 ? location->library : location->path),
                        STR_ARG(is_anchored ? site->anchor.tokens : location->function),
                        STR_ARG(site->anchor.data), STR_ARG(site->anchor.before),
                        STR_ARG(site->anchor.after));
}

// A deadlock's site is the same as another only if the whole set is. Sites that nothing tells
// apart, like the closures of a build without lines, are counted.
static struct str key_of(struct finder *finder, const struct placed_site *placed) {
    SCOPED(buffer_release) struct buffer key = {0};
    buffer_add(&key, location_text(finder->arena, &placed->now));
    site_vec set = set_of(placed->site);
    str_vec members = {0};
    VEC_EACH (member, &set) {
        const struct placed_site *other = twins_place_of(&finder->twins, *member);
        VEC_PUSH(finder->arena, &members,
                 location_text(finder->arena, other ? &other->now : *member));
    }
    texts_sort(&members);
    VEC_EACH (member, &members)
        buffer_format(&key, "\n%.*s", STR_ARG(*member));
    if (placed->now.anchor.data.len > 0)
        buffer_format(&key, "\n%u:%u", placed->now.location.line, placed->now.location.column);
    if (placed->now.anchor.data.len > 0 && !placed->is_gone)
        return arena_copy(finder->arena, buffer_str(&key));
    struct map_entry *entry = map_entry(finder->arena, &finder->occurrences, buffer_str(&key));
    if (!entry->value)
        entry->value = ARENA_NEW(finder->arena, size_t, 1);
    return arena_format(finder->arena, "%zu %s", ++*(size_t *)entry->value, key.ptr);
}

static void load_candidates(struct race_graph *store, const struct location *location) {
    bool has_file = location->path.len > 0 && location->library.len == 0;
    const site_vec *sites =
        has_file ? graph_find(store, BY_PATH, location->path)
                 : graph_find(store, BY_FUNCTION, function_short(location->function));
    for (size_t i = 0; i < sites->count; i++)
        graph_load_members(store, sites->items[i]->race);
}

static int compare_rows(const void *a, const void *b) {
    int64_t left = (*(struct placed_site *const *)a)->site->id;
    int64_t right = (*(struct placed_site *const *)b)->site->id;
    return (left > right) - (left < right);
}

struct twins twins_find(struct code *code, struct baseline_file *file, struct race_graph *store) {
    struct arena *arena = code->arena;
    struct finder finder = {
        .code = code,
        .arena = arena,
        .changed = {.code = code, .paths = tree_paths_not_in(arena, code->tree, &file->sources)}};
    struct twins *twins = &finder.twins;
    code_add_tree(code, BASELINE_FILE_TREE, &file->sources);
    VEC_EACH (site, &file->graph.sites)
        place(&finder, *site, &twins->listed);
    break_sets(&finder, &twins->listed);
    struct map by_key = {0};
    VEC_EACH (listed, &twins->listed) {
        load_candidates(store, &(*listed)->site->location);
        load_candidates(store, &(*listed)->now.location);
        struct map_entry *entry = map_entry(arena, &by_key, key_of(&finder, *listed));
        (*listed)->same_as = entry->value;
        entry->value = entry->value ? entry->value : *listed;
    }
    VEC_EACH (site, &store->sites)
        place(&finder, *site, &twins->stored);
    break_sets(&finder, &twins->stored);
    VEC_SORT(&twins->stored, compare_rows);
    finder.occurrences = (struct map){0};
    VEC_EACH (stored, &twins->stored) {
        struct placed_site *listed = (*stored)->twin = map_get(&by_key, key_of(&finder, *stored));
        if (listed && !listed->twin)
            listed->twin = *stored;
    }
    VEC_EACH (listed, &twins->listed) {
        if ((*listed)->same_as)
            (*listed)->twin = (*listed)->same_as->twin;
    }
    return finder.twins;
}

id_vec twins_races_of(struct arena *arena, const struct twins *twins, const struct race *listed) {
    id_vec races = {0};
    struct map seen = {0};
    VEC_EACH (site, &listed->sites) {
        const struct placed_site *twin = twins_place_of(twins, *site)->twin;
        if (twin && map_add(arena, &seen, MAP_KEY(twin->site->race->id)))
            VEC_PUSH(arena, &races, twin->site->race->id);
    }
    return races;
}
