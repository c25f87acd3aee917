#include "server/baseline_file/update.h"

// Of a larger checkout, the file lists only the folders with sites. The rest then counts as
// changed.
enum { SOURCES_MAX = 20000 };

struct updater {
    struct baseline_update *update;
    struct arena *arena;
    site_vec sites;    // Those that the next file may have.
    struct map stands; // A site of either graph to the one of those that stands for it.
};

static struct site *standing_for(const struct updater *updater, const struct site *site) {
    return map_get(&updater->stands, MAP_KEY(site));
}

static void stand_for(struct updater *updater, const struct site *site, struct site *kept) {
    map_entry(updater->arena, &updater->stands, MAP_KEY(site))->value = kept;
}

static struct site *keep(struct updater *updater, const struct site *site) {
    struct site *kept = ARENA_NEW(updater->arena, struct site, 1);
    *kept = (struct site){.race = site->race,
                          .location = site->location,
                          .anchor = site->anchor,
                          .listing = ARENA_NEW(updater->arena, struct listing, 1)};
    if (site->listing) {
        *kept->listing = *site->listing;
        kept->state = site->state;
    }
    VEC_PUSH(updater->arena, &updater->sites, kept);
    return kept;
}

static void apply(struct updater *updater, struct site *kept, struct event event, struct str race) {
    struct baseline_update *update = updater->update;
    event.now = update->now;
    struct state before = kept->state;
    kept->state = event.type == EVENT_RESOLVE ? (struct state){0} : state_after(before, &event);
    if (kept->state.is_accepted && !before.is_accepted) {
        kept->listing->accepted_on = update->now;
        kept->listing->accept_reason = update->reason;
    }
    if (kept->state.ignore.until != before.ignore.until)
        kept->listing->ignored_on = update->now;
    if (event.type != EVENT_IGNORE && !state_equal(&before, &kept->state))
        VEC_PUSH(updater->arena, &update->changed_races, race);
}

static bool is_named(const struct updater *updater, const struct race *listed) {
    VEC_EACH (id, &updater->update->named_ids) {
        if (str_equal(*id, baseline_file_race_id(listed)))
            return true;
    }
    return false;
}

static bool is_rewriting(const struct baseline_update *update) {
    return update->prune || update->old->format < BASELINE_FILE_FORMAT;
}

static void take_listed(struct updater *updater, const struct placed_site *placed) {
    struct baseline_update *update = updater->update;
    struct site *site = placed->site;
    if (update->prune && (placed->is_gone || map_get(&update->fixed, MAP_KEY(site->race)))) {
        update->pruned++;
        return;
    }
    struct site *same = placed->same_as ? standing_for(updater, placed->same_as->site) : NULL;
    if (same && is_rewriting(update)) {
        same->state = state_inherit(same->state, &site->state);
        stand_for(updater, site, same);
        return;
    }
    // A site is followed only into files that have changed, and the list of those is renewed.
    bool moves = is_rewriting(update) || placed->now.anchor_match.method == MATCH_MOVED;
    struct site *kept = keep(updater, moves ? &placed->now : site);
    stand_for(updater, site, kept);
    if (is_named(updater, site->race) ||
        (placed->twin && map_get(&update->named, MAP_KEY(placed->twin->site->id))))
        apply(updater, kept, update->event, baseline_file_race_id(site->race));
}

// The evidence of other suites stays.
static void renew_listing(struct updater *updater, struct site *kept, const struct site *stored) {
    const struct baseline_update *update = updater->update;
    struct listing *listing = kept->listing;
    evidence_vec all = update->evidence_of(update->context, stored);
    size_t fresh_count = all.count;
    VEC_EACH (old, &listing->evidence) {
        bool is_renewed = false;
        for (size_t i = 0; i < fresh_count; i++)
            is_renewed |= str_equal(all.items[i].suite, old->suite);
        if (!is_renewed)
            VEC_PUSH(updater->arena, &all, *old);
    }
    listing->evidence = all;
    str_vec callers = update->callers_of(update->context, stored);
    VEC_EACH (caller, &callers)
        listing->callers = callers_add(updater->arena, listing->callers, *caller);
}

static void take_stored(struct updater *updater, const struct placed_site *placed) {
    struct baseline_update *update = updater->update;
    const struct site *site = placed->site;
    struct site *kept = placed->twin ? standing_for(updater, placed->twin->site) : NULL;
    if (kept && is_rewriting(update))
        renew_listing(updater, kept, site);
    if (!map_get(&update->asked, MAP_KEY(site->id)) || (placed->is_gone && !kept) ||
        !state_is_decided(&site->state, update->now))
        return;
    bool is_ignored = state_is_ignored(&site->state, update->now);
    if (!kept) {
        kept = keep(updater, &placed->now);
        renew_listing(updater, kept, site);
        update->added++;
        kept->state.is_accepted = is_ignored && update->takes_all && site->state.is_accepted;
    }
    stand_for(updater, site, kept);
    apply(updater, kept,
          (struct event){.type = is_ignored ? EVENT_IGNORE : EVENT_ACCEPT,
                         .ignore = site->state.ignore},
          site->race->name);
}

static void connect_all(const struct updater *updater, const site_vec *sites) {
    struct site *first = NULL;
    VEC_EACH (site, sites) {
        struct site *kept = standing_for(updater, *site);
        first = first ? first : kept;
        if (kept)
            site_connect(first, kept);
    }
}

static void connect(const struct updater *updater) {
    const struct baseline_update *update = updater->update;
    VEC_EACH (race, &update->old->graph.races)
        connect_all(updater, &(*race)->sites);
    VEC_EACH (placed, &update->twins.stored) {
        VEC_EACH (pair, &(*placed)->site->pairs) {
            // Each deadlock of a merged race stays a set of its own.
            bool is_merge = (*pair)->race->is_set && pair != (*placed)->site->pairs.items;
            if (state_is_decided(&(*pair)->state, update->now) && !is_merge &&
                (*pair)->sites.items[0] == (*placed)->site)
                connect_all(updater, &(*pair)->sites);
        }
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
                name = arena_format(updater->arena, "%.*s+%u", STR_ARG(baseline_file_race_id(race)),
                                    part);
            entry->value =
                graph_add_race(graph, (struct race){.name = name, .is_set = race->is_set});
        }
        struct site site = **each;
        site.race = entry->value;
        graph_add_site(graph, site);
    }
}

static bool is_dropped(const struct baseline_update *update, const char *type, struct str name) {
    VEC_EACH (dropped, &update->dropped_rules) {
        if (str_equal(*dropped, name) && str_equal(update->dropped_rule_type, str_from(type)))
            return true;
    }
    return false;
}

static void add_ignoring(const struct baseline_update *update, const char *type,
                         inside_rule_vec *all, const inside_rule_vec *more) {
    VEC_EACH (rule, more) {
        bool is_there = false;
        VEC_EACH (other, all)
            is_there |= str_equal(other->name, rule->name);
        if (!is_there && rule->until > update->now && !is_dropped(update, type, rule->name))
            VEC_PUSH(update->code->arena, all, *rule);
    }
}

static void add_rules(const struct baseline_update *update, struct rules *all,
                      const struct rules *more) {
    struct arena *arena = update->code->arena;
    VEC_EACH (skip, &more->skips) {
        bool is_there = false;
        VEC_EACH (other, &all->skips)
            is_there |= str_equal(*other, *skip);
        if (!is_there && !is_dropped(update, "skip", *skip))
            VEC_PUSH(arena, &all->skips, *skip);
    }
    add_ignoring(update, "inside", &all->insides, &more->insides);
    add_ignoring(update, "in_test", &all->tests, &more->tests);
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
    *next = (struct baseline_file){.graph = {.arena = updater.arena},
                                   .has_crlf = update->old->has_crlf};
    VEC_EACH (placed, &update->twins.listed)
        take_listed(&updater, *placed);
    VEC_EACH (placed, &update->twins.stored)
        take_stored(&updater, *placed);
    connect(&updater);
    add_sites(&updater, &next->graph);
    add_rules(update, &next->rules, &update->rules);
    add_rules(update, &next->rules, &update->old->rules);
    add_sources(update, next);
}
