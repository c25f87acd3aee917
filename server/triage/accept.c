// An accept covers what its author saw: the failing reports of a run, or the sites of a race.
#include "server/history/fix.h"
#include "server/history/showing.h"
#include "server/judge/follow.h"
#include "server/races/race_state.h"
#include "server/store/excused.h"
#include "server/store/graph_load.h"
#include "server/store/project_rules.h"
#include "server/store/projects.h"
#include "server/store/stored_code.h"
#include "server/triage/steps.h"

enum { ADOPTION_MIN_ROUNDS = 5 };

struct accepter {
    struct triage *triage;
    struct acceptance *acceptance;
    struct race_graph *graph;
    struct history history;
    struct run_code run; // Zeroed if races were named.
    struct rules rules;
    struct map scopes; // A race to its struct accept_scope.
    struct map chosen; // A set of the pairs and sites in any scope.
};

// What is to be accepted of one race.
struct accept_scope {
    struct race *race;
    site_vec sites;
    pair_vec pairs;
    bool has_failed; // In the run.
    int64_t tree;
};

static struct accept_scope *scope_of(struct accepter *accepter, struct race *race) {
    struct arena *arena = accepter->triage->arena;
    struct map_entry *entry = map_entry(arena, &accepter->scopes, MAP_KEY(race));
    if (!entry->value) {
        struct accept_scope *scope = entry->value = ARENA_NEW(arena, struct accept_scope, 1);
        *scope = (struct accept_scope){.race = race, .tree = accepter->run.tree};
        graph_load_members(accepter->graph, race);
        return scope;
    }
    return entry->value;
}

static bool is_chosen(const struct accepter *accepter, const void *member) {
    return map_get(&accepter->chosen, MAP_KEY(member));
}

static bool choose(struct accepter *accepter, void *member) {
    bool is_new = !is_chosen(accepter, member);
    map_entry(accepter->triage->arena, &accepter->chosen, MAP_KEY(member))->value = member;
    return is_new;
}

static void choose_site(struct accepter *accepter, struct site *site) {
    struct accept_scope *scope = scope_of(accepter, site->race);
    if (choose(accepter, site))
        VEC_PUSH(accepter->triage->arena, &scope->sites, site);
}

static void choose_pair(struct accepter *accepter, struct pair *pair) {
    struct accept_scope *scope = scope_of(accepter, pair->race);
    if (choose(accepter, pair))
        VEC_PUSH(accepter->triage->arena, &scope->pairs, pair);
}

// Such a site did not fail the run, and accepting it would turn the baseline green.
static bool is_known_from_baseline(struct accepter *accepter, const struct site *site) {
    VEC_EACH (pair, &site->pairs) {
        if ((*pair)->state.is_shown && showing_lasts(&accepter->history, *pair))
            return true;
    }
    return false;
}

// Whether the baseline shows all of a report that was new in the run. It has then gained it since.
static bool has_reached_baseline(struct accepter *accepter, const struct pair *pair) {
    return pair->sites.items[0] == pair->sites.items[pair->sites.count - 1] ||
           (pair->state.is_shown && showing_lasts(&accepter->history, pair));
}

// Without `is_whole`, it leaves out the sites that the baseline shows.
static void choose_report(struct accepter *accepter, struct pair *pair, bool has_failed,
                          bool is_whole) {
    choose_pair(accepter, pair);
    VEC_EACH (each, &pair->sites) {
        struct site *site = *each;
        scope_of(accepter, site->race)->has_failed |= has_failed;
        // Only a regression that the baseline has too is excused by it.
        bool has_regressed = state_has_fix(&site->state) && site->state.fix.phase != FIX_REGRESSED;
        bool is_settled = site->state.is_accepted && !state_has_fix(&site->state);
        if (is_chosen(accepter, site) || is_settled || has_regressed || is_whole ||
            !is_known_from_baseline(accepter, site))
            choose_site(accepter, site);
    }
}

static bool was_seen(const struct map *seen, int64_t row) {
    return !seen || map_get(seen, MAP_KEY(row));
}

static bool is_left(const struct accepter *accepter, const struct pair *pair) {
    return !pair->is_link && !is_chosen(accepter, pair) &&
           !state_is_decided(&pair->state, accepter->triage->now);
}

static bool has_left(const struct accepter *accepter, const struct race *race) {
    VEC_EACH (pair, &race->pairs) {
        if (is_left(accepter, *pair))
            return true;
    }
    return false;
}

static void choose_race(struct accepter *accepter, struct race *race) {
    const struct acceptance *acceptance = accepter->acceptance;
    struct accept_scope *scope = scope_of(accepter, race);
    VEC_EACH (site, &race->sites) {
        if (was_seen(acceptance->seen_sites, (*site)->id))
            choose_site(accepter, *site);
    }
    VEC_EACH (pair, &race->pairs) {
        bool is_seen = (*pair)->is_link || was_seen(acceptance->seen_pairs, (*pair)->id);
        VEC_EACH (site, &(*pair)->sites)
            is_seen &= (*site)->race != race || is_chosen(accepter, *site);
        if (is_seen)
            choose_pair(accepter, *pair);
    }
    // In the code that showed what is left, that would pass as a rare side.
    scope->tree = has_left(accepter, race) ? 0 : race_last_tree(accepter->triage->db, race->id);
}

// A rare side passes only until its code changes. Keeping it known must turn nothing green.
static bool has_never_failed(const struct accepter *accepter, const struct pair *pair) {
    struct db *db = accepter->triage->db;
    VEC_EACH (site, &pair->sites) {
        bool is_accepted = (*site)->state.is_accepted || is_chosen(accepter, *site);
        for (size_t i = 0; !is_accepted && i < (*site)->pairs.count; i++) {
            const struct pair *other = (*site)->pairs.items[i];
            if (pair_has_failed(db, other->race->id, other->id))
                return false;
        }
    }
    return !pair_has_failed(db, pair->race->id, pair->id);
}

// One run seldom shows every side, so a race that is wholly new takes along those that failed in
// the same code. The sides of an older race must each be seen.
static void choose_other_sides(struct accepter *accepter, struct accept_scope *scope) {
    if (!scope->has_failed || !has_left(accepter, scope->race))
        return;
    struct triage *triage = accepter->triage;
    bool is_new = !race_has_accepted_site(scope->race);
    id_vec failed =
        race_pairs_failed_in_code_of(triage->db, triage->arena, scope->race->id, accepter->run.run);
    VEC_EACH (id, &failed) {
        struct pair *pair = graph_load_pair(accepter->graph, *id);
        if (!pair || !is_left(accepter, pair) ||
            pair_is_excused(triage->db, &accepter->rules, *id, triage->now))
            continue;
        bool is_within = true;
        VEC_EACH (site, &pair->sites)
            is_within &= (*site)->race == scope->race;
        if (is_new && is_within)
            choose_report(accepter, pair, true, false);
        else
            scope->tree = 0;
    }
}

static void choose_run(struct accepter *accepter) {
    struct triage *triage = accepter->triage;
    struct stored_run stored = run_load(triage->db, triage->arena, accepter->run.run);
    // The store's knowledge passed these, and the file is to take its place.
    bool takes_known = accepter->acceptance->is_into_file && !accepter->run.used_baseline_file;
    pair_vec rare = {0};
    VEC_EACH (hit, &stored.hits) {
        struct pair *pair = graph_load_pair(accepter->graph, hit->pair);
        // Its test may have been excused since the run.
        if (!pair || hit->verdict.status == STATUS_IGNORED ||
            hit_is_excused(triage->db, &accepter->rules, accepter->run.run, hit - stored.hits.items,
                           triage->now))
            continue;
        enum reason reason = hit->verdict.reason;
        bool is_rare = reason == REASON_RARE_SIDE || reason == REASON_RARE_CONNECTION;
        scope_of(accepter, pair->race);
        if (status_fails(hit->verdict.status))
            choose_report(accepter, pair, true,
                          hit->verdict.status == STATUS_REGRESSED ||
                              has_reached_baseline(accepter, pair));
        if (is_rare)
            VEC_PUSH(triage->arena, &rare, pair);
        else if (takes_known)
            VEC_PUSH(triage->arena, &accepter->acceptance->file_pairs, pair->id);
    }
    // These come last, as a rare side may be a site of a report that has just been chosen.
    VEC_EACH (pair, &rare) {
        if (has_never_failed(accepter, *pair))
            choose_report(accepter, *pair, false, false);
        if (takes_known && is_chosen(accepter, *pair))
            VEC_PUSH(triage->arena, &accepter->acceptance->file_pairs, (*pair)->id);
    }
    for (size_t i = 0; i < accepter->scopes.entries.count; i++)
        choose_other_sides(accepter, accepter->scopes.entries.items[i].value);
}

// A run of code that predates a fix says nothing about that fix.
static bool is_about_return(struct accepter *accepter, const struct accept_scope *scope,
                            const site_vec *sites) {
    const struct site *first = sites->items[0];
    bool is_covered = false;
    VEC_EACH (site, sites)
        is_covered |= is_chosen(accepter, *site);
    return is_covered && state_has_fix(&first->state) &&
           (!accepter->run.run ||
            (scope->has_failed && accepter->run.run > first->state.fix.last_run &&
             fix_is_contained(&accepter->history, first, accepter->run.commit) != CONTAINS_NO));
}

// True if anything was accepted that had not been.
static bool apply(struct accepter *accepter, const struct accept_scope *scope) {
    struct triage *triage = accepter->triage;
    SCOPED(arena_release) struct arena scratch = {0};
    struct event event = {.type = EVENT_ACCEPT_RETURN, .now = triage->now, .tree = scope->tree};
    bool is_news = false;
    site_groups groups = race_sites_by_fix(&scratch, scope->race);
    VEC_EACH (sites, &groups)
        is_news |= is_about_return(accepter, scope, sites) && sites_apply(sites, &event);
    event.type = EVENT_ACCEPT;
    is_news |= sites_apply(&scope->sites, &event);
    VEC_EACH (pair, &scope->pairs)
        is_news |= pair_apply(*pair, &event);
    event.renews_tree = true;
    if (is_news && scope->tree && !has_left(accepter, scope->race))
        sites_apply(&scope->sites, &event);
    struct code *code = history_code(&accepter->history, scope->tree);
    VEC_EACH (site, &scope->sites) {
        int64_t id = (*site)->id;
        map_entry(triage->arena, &accepter->acceptance->covered, MAP_KEY(id))->value = *site;
        if (code->tree && site_locate(code, *site))
            site_refresh(code, *site, 0);
    }
    return is_news;
}

static const char *why_passed_over(const struct accepter *accepter,
                                   const struct accept_scope *scope) {
    struct race_summary summary = race_summarize(scope->race);
    if (scope->pairs.count == 0 && scope->sites.count == 0 && accepter->run.run)
        return summary.is_accepted || summary.state != RACE_OPEN ||
                       accepter->acceptance->is_into_file
                   ? NULL
                   : "it did not fail this run. Name its id to accept it";
    if (summary.ignore.until > 0)
        return "it is ignored. `racebook reopen` ends that";
    if (summary.state == RACE_FIXED)
        return "it is fixed, and has not come back";
    return summary.is_accepted ? "it is accepted already" : "nothing that was shown is new";
}

// True if the store did not know it.
static bool accept_scope(struct accepter *accepter, const struct accept_scope *scope) {
    struct triage *triage = accepter->triage;
    bool is_news = apply(accepter, scope);
    bool is_for_file = accepter->acceptance->is_into_file && scope->sites.count > 0 &&
                       race_summarize(scope->race).state != RACE_IGNORED;
    const char *why = is_news || is_for_file ? NULL : why_passed_over(accepter, scope);
    if (is_news) {
        triage_record(triage, scope->race->id, (struct decision){.action = "accept"});
        project_note_accepted(triage->db, triage->project, scope->tree);
    }
    if (why)
        triage_warn(triage, scope->race,
                    arena_format(triage->arena, "was passed over, as %s.", why));
    else if (is_news && has_left(accepter, scope->race) && !accepter->run.used_baseline_file)
        triage_warn(triage, scope->race,
                    accepter->run.run
                        ? STR("has other reports than those that failed this run. They stay "
                              "unaccepted.")
                        : STR("has gained reports that were not shown. They stay unaccepted."));
    return is_news;
}

// The person has now seen the race's reports connect it with others.
static void merge_connected(struct race_graph *graph, const struct accept_scope *scope) {
    VEC_EACH (pair, &scope->pairs) {
        struct site *first = (*pair)->sites.items[0];
        struct site *last = (*pair)->sites.items[(*pair)->sites.count - 1];
        if ((*pair)->is_changed && !first->is_split && !last->is_split)
            graph_merge(graph, first->race, last->race);
    }
}

static void warn_of_few_runs(struct triage *triage, int64_t run) {
    int64_t rounds = run_rounds_of_code(triage->db, run);
    if (rounds >= ADOPTION_MIN_ROUNDS)
        return;
    VEC_PUSH(triage->arena, &triage->warnings,
             arena_format(triage->arena,
                          "This code has had %s, and one run rarely shows every race: later runs "
                          "of the same code may fail. `racebook run --repeat auto -- COMMAND` "
                          "repeats the tests until no more show; accept that run too.",
                          rounds == 1 ? "a single run" : "only a few runs"));
}

static void list_survivors(struct triage *triage) {
    struct map listed = {0};
    id_vec races = triage->races;
    triage->races = (id_vec){0};
    VEC_EACH (race, &races) {
        int64_t survivor = race_current(triage->db, *race);
        if (map_add(triage->arena, &listed, MAP_KEY(survivor)))
            VEC_PUSH(triage->arena, &triage->races, survivor);
    }
}

void triage_accept(struct triage *triage, struct acceptance *acceptance) {
    struct db *db = triage->db;
    struct run_code run = run_code_of(db, triage->arena, triage->races.count ? 0 : acceptance->run);
    struct code code = code_open_stored(triage->arena, db, triage->project, run.tree);
    struct str base =
        run.used_baseline_file ? STR("") : run_seen_baseline(db, triage->arena, run.run);
    struct accepter accepter = {
        .triage = triage,
        .acceptance = acceptance,
        .graph = graph_open(db, triage->arena, triage->project, base),
        .history = history_open(db, triage->project, base, &code),
        .run = run,
        .rules = acceptance->rules ? *acceptance->rules
                                   : project_rules_load(db, triage->arena, triage->project),
    };
    race_vec named = triage_take_races(triage, accepter.graph);
    VEC_EACH (race, &named)
        choose_race(&accepter, *race);
    if (accepter.run.run)
        choose_run(&accepter);
    bool has_added = false;
    MAP_EACH (entry, &accepter.scopes)
        has_added |= accept_scope(&accepter, entry->value);
    MAP_EACH (entry, &accepter.scopes)
        merge_connected(accepter.graph, entry->value);
    triage_save(triage, accepter.graph);
    list_survivors(triage);
    if (accepter.run.run && has_added)
        warn_of_few_runs(triage, accepter.run.run);
}
