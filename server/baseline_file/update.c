#include "server/baseline_file/update.h"

// Of a larger checkout, the file lists only the folders with sites. The rest then counts as
// changed.
enum { SOURCES_MAX = 20000 };

struct updater {
    struct baseline_update *update;
    struct arena *arena;
    struct move_targets changed;
    struct map kept;        // A key to the site that the file will have for it.
    struct map occurrences; // Within one graph: a key to how many sites have had it.
    site_vec sites;
};

// Moves the anchor to the checkout. False if the site is no longer in the code.
static bool relocate(struct updater *updater, struct site *site) {
    struct code *code = updater->update->code;
    if (site_locate(code, site) || site_follow(code, site, &updater->changed)) {
        site_refresh(code, site, 0);
        return true;
    }
    return !site_is_lost(code, site);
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

// Sites that nothing tells apart, like the closures of a build without lines, are counted.
static struct str numbered(struct updater *updater, struct str key) {
    struct map_entry *entry = map_entry(updater->arena, &updater->occurrences, key);
    if (!entry->value)
        entry->value = ARENA_NEW(updater->arena, size_t, 1);
    return arena_format(updater->arena, "%zu %.*s", ++*(size_t *)entry->value, STR_ARG(key));
}

// A deadlock's site is the same as another only if the whole set is.
static struct str site_key(struct updater *updater, const struct site *site) {
    SCOPED(buffer_release) struct buffer key = {0};
    buffer_add(&key, location_text(updater->arena, site));
    if (site->race->is_set && site->pairs.count > 0) {
        str_vec members = {0};
        VEC_EACH (member, &site->pairs.items[0]->sites)
            VEC_PUSH(updater->arena, &members, location_text(updater->arena, *member));
        texts_sort(&members);
        VEC_EACH (member, &members)
            buffer_format(&key, "\n%.*s", STR_ARG(*member));
    }
    return numbered(updater, buffer_str(&key));
}

static bool is_decided(const struct updater *updater, const struct state *state) {
    return state_is_decided(state, updater->update->now);
}

static void change_listed(struct updater *updater, struct site *listed, struct event event,
                          struct str race) {
    event.now = updater->update->now;
    struct state before = listed->state;
    listed->state = state_after(before, &event);
    if (event.type != EVENT_IGNORE && !state_equal(&before, &listed->state))
        VEC_PUSH(updater->arena, &updater->update->changed_races, race);
}

// Gives the file's site what was decided about the store's.
static void update_listed(struct updater *updater, struct site *listed, const struct site *stored) {
    const struct baseline_update *update = updater->update;
    struct str race = stored->race->name;
    if (map_get(&update->undone, MAP_KEY(stored->id)))
        change_listed(updater, listed, (struct event){.type = update->undoing}, race);
    if (!map_get(&update->asked, MAP_KEY(stored->id)))
        return;
    if (state_is_ignored(&stored->state, update->now))
        change_listed(updater, listed,
                      (struct event){.type = EVENT_IGNORE, .ignore = stored->state.ignore}, race);
    else if (stored->state.is_accepted)
        change_listed(updater, listed, (struct event){.type = EVENT_ACCEPT}, race);
}

static bool is_undone(const struct updater *updater, const struct site *listed) {
    VEC_EACH (name, &updater->update->undone_names) {
        if (str_equal(*name, baseline_file_race_id(listed->race)))
            return true;
    }
    return false;
}

static void keep_site(struct updater *updater, struct site *site, bool is_listed) {
    struct baseline_update *update = updater->update;
    struct map_entry *entry = map_entry(updater->arena, &updater->kept, site_key(updater, site));
    if (entry->value) {
        update_listed(updater, entry->value, site);
        site_connect(entry->value, site);
        return;
    }
    if (!is_listed &&
        !(map_get(&update->asked, MAP_KEY(site->id)) && is_decided(updater, &site->state)))
        return;
    entry->value = site;
    VEC_PUSH(updater->arena, &updater->sites, site);
    if (!is_listed) {
        update->added++;
        if (!state_is_ignored(&site->state, update->now))
            VEC_PUSH(updater->arena, &update->changed_races, site->race->name);
    } else if (is_undone(updater, site)) {
        change_listed(updater, site, (struct event){.type = update->undoing},
                      baseline_file_race_id(site->race));
    }
}

static void take_graph(struct updater *updater, struct race_graph *graph, bool is_listed) {
    bool *is_gone = ARENA_NEW(updater->arena, bool, graph->sites.count);
    struct map broken_sets = {0};
    for (size_t i = 0; i < graph->sites.count; i++) {
        struct site *site = graph->sites.items[i];
        is_gone[i] = !relocate(updater, site);
        if (is_gone[i] && site->race->is_set && site->pairs.count > 0)
            map_add(updater->arena, &broken_sets, MAP_KEY(site->pairs.items[0]));
    }
    VEC_EACH (pair, &graph->pairs) {
        for (size_t i = 1; i < (*pair)->sites.count && is_decided(updater, &(*pair)->state); i++)
            site_connect((*pair)->sites.items[0], (*pair)->sites.items[i]);
    }
    updater->occurrences = (struct map){0};
    for (size_t i = 0; i < graph->sites.count; i++) {
        struct site *site = graph->sites.items[i];
        // What is left of a deadlock would vouch for another one.
        if (site->pairs.count > 0 && map_get(&broken_sets, MAP_KEY(site->pairs.items[0])))
            is_gone[i] = true;
        if (is_listed && is_gone[i] && updater->update->prune)
            updater->update->pruned++;
        else if (is_listed || !is_gone[i])
            keep_site(updater, site, is_listed);
    }
}

// Each group of connected sites is one race of the file, under the first name that it has.
static void add_sites(struct updater *updater, struct race_graph *graph) {
    struct map groups = {0};
    struct map names = {0};
    VEC_EACH (each, &updater->sites) {
        if (!(*each)->state.is_accepted && (*each)->state.ignore.until == 0) {
            updater->update->removed++;
            continue;
        }
        struct site *leader = site_leader(*each);
        struct map_entry *entry = map_entry(updater->arena, &groups, MAP_KEY(leader));
        if (!entry->value) {
            const struct race *race = (*each)->race;
            struct str name = race->name;
            for (unsigned part = 2; !map_add(updater->arena, &names, name); part++)
                name = arena_format(updater->arena, "%.*s+%u", STR_ARG(race->name), part);
            entry->value =
                graph_add_race(graph, (struct race){.name = name, .is_set = race->is_set});
        }
        graph_add_site(graph, (struct site){.race = entry->value,
                                            .location = (*each)->location,
                                            .anchor = (*each)->anchor,
                                            .state = (*each)->state});
    }
}

static void add_ignoring(struct arena *arena, inside_rule_vec *all, const inside_rule_vec *more,
                         int64_t now) {
    VEC_EACH (rule, more) {
        bool is_there = false;
        VEC_EACH (other, all)
            is_there |= str_equal(other->name, rule->name);
        if (!is_there && rule->until > now)
            VEC_PUSH(arena, all, *rule);
    }
}

static void add_rules(struct arena *arena, struct rules *all, const struct rules *more,
                      int64_t now) {
    VEC_EACH (skip, &more->skips) {
        bool is_there = false;
        VEC_EACH (other, &all->skips)
            is_there |= str_equal(*other, *skip);
        if (!is_there)
            VEC_PUSH(arena, &all->skips, *skip);
    }
    add_ignoring(arena, &all->insides, &more->insides, now);
    add_ignoring(arena, &all->tests, &more->tests, now);
}

static struct str folder_of(struct str path) {
    return str_slice(path, 0, path.len - str_after_last(path, '/').len);
}

static str_vec paths_beside_sites(struct arena *arena, const str_vec *paths,
                                  const struct race_graph *graph) {
    struct map folders = {0};
    VEC_EACH (site, &graph->sites)
        map_add(arena, &folders, folder_of((*site)->location.path));
    str_vec beside = {0};
    VEC_EACH (path, paths) {
        if (beside.count < SOURCES_MAX && map_get(&folders, folder_of(*path)))
            VEC_PUSH(arena, &beside, *path);
    }
    return beside;
}

// A file of a race that still fails keeps its old hash, or the race would pass as a rare side.
static void add_sources(const struct baseline_update *update, struct baseline_file *next) {
    struct arena *arena = update->code->arena;
    const struct tree *old = &update->old->sources;
    struct map undecided = {0};
    VEC_EACH (path, &update->undecided_paths)
        map_add(arena, &undecided, *path);
    const struct tree *tree = update->accepted_tree ? update->accepted_tree : old;
    str_vec paths = tree_paths_not_in(arena, tree, NULL);
    if (paths.count > SOURCES_MAX)
        paths = paths_beside_sites(arena, &paths, &next->graph);
    VEC_EACH (path, &paths) {
        const struct tree_file *file = tree_find(map_get(&undecided, *path) ? old : tree, *path);
        if (file && !str_ends(file->path, STR(".mli")))
            tree_add(arena, &next->sources, *file);
    }
}

void baseline_file_update(struct baseline_update *update, struct baseline_file *next) {
    struct updater updater = {.update = update, .arena = update->code->arena};
    *next = (struct baseline_file){.graph = {.arena = updater.arena}};
    code_add_tree(update->code, BASELINE_FILE_TREE, &update->old->sources);
    updater.changed = (struct move_targets){
        .code = update->code,
        .paths = tree_paths_not_in(updater.arena, update->code->tree, &update->old->sources)};
    take_graph(&updater, &update->old->graph, true);
    take_graph(&updater, update->known, false);
    add_sites(&updater, &next->graph);
    add_rules(updater.arena, &next->rules, &update->rules, update->now);
    add_rules(updater.arena, &next->rules, &update->old->rules, update->now);
    add_sources(update, next);
}
