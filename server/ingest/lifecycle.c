#include "server/ingest/lifecycle.h"

#include "server/ingest/fixes.h"
#include "server/ingest/misses.h"
#include "server/judge/follow.h"
#include "server/store/graph_load.h"
#include "server/triage/triage.h"

static enum containment contains(const struct lifecycle *lifecycle, struct str commit,
                                 struct str ancestor) {
    return history_contains(&lifecycle->judgement->history, commit, ancestor);
}

static void place_in_series(struct lifecycle *lifecycle, struct str last) {
    const struct judgement *judgement = lifecycle->judgement;
    struct str commit = judgement->envelope->commit;
    enum containment is_ahead = contains(lifecycle, commit, last);
    if (is_ahead == CONTAINS_YES)
        return;
    lifecycle->is_stale =
        contains(lifecycle, last, commit) == CONTAINS_YES ||
        series_has_commit(judgement->db, judgement->project, lifecycle->series.id, commit);
    lifecycle->is_rewritten = !lifecycle->is_stale && is_ahead == CONTAINS_NO;
}

// A job of an older commit is taken for a late one or a retry, unless the client has seen the
// branch being forced there from its tip.
static bool is_tip(const struct lifecycle *lifecycle) {
    const struct judgement *judgement = lifecycle->judgement;
    struct str commit = judgement->envelope->commit;
    struct str previous = judgement->envelope->previous_commit;
    struct str tip = judgement->history.tip.commit;
    if (tip.len == 0 || contains(lifecycle, commit, tip) == CONTAINS_YES)
        return true;
    if (contains(lifecycle, tip, commit) != CONTAINS_YES &&
        !baseline_has_commit(judgement->db, judgement->project, judgement->base, commit))
        return true;
    return previous.len > 0 && contains(lifecycle, commit, previous) != CONTAINS_YES &&
           contains(lifecycle, previous, tip) != CONTAINS_NO;
}

// Anchors follow each edit on the baseline, also of races that this run did not show. An edit
// that may be the fix is not followed, or older branches and a revert would lose the site.
static void follow_anchors(const struct lifecycle *lifecycle) {
    struct judgement *judgement = lifecycle->judgement;
    struct code *code = &judgement->analysis.code;
    VEC_EACH (path, &lifecycle->changes) {
        const struct tree_file *file = tree_find(code->tree, *path);
        const site_vec *sites = graph_find(judgement->grouping.graph, BY_PATH, *path);
        for (size_t i = 0; file && i < sites->count; i++) {
            struct site *site = sites->items[i];
            if (!site->is_taken && site_locate(code, site) && site->matched_in == file &&
                !site_has_grown(code, site))
                site_refresh(code, site, 0);
        }
    }
}

static void find_changes(struct lifecycle *lifecycle, int64_t last_tree) {
    struct judgement *judgement = lifecycle->judgement;
    struct code *code = &judgement->analysis.code;
    lifecycle->tree_before = last_tree;
    if (!judgement->is_baseline && !code_tree(code, last_tree))
        lifecycle->tree_before = judgement_branching_tree(judgement);
    const struct tree *before = code->tree ? code_tree(code, lifecycle->tree_before) : NULL;
    if (before && before != code->tree)
        tree_changes(code->arena, before, code->tree, &lifecycle->changes);
}

void lifecycle_begin(struct lifecycle *lifecycle) {
    struct judgement *judgement = lifecycle->judgement;
    const struct envelope *envelope = judgement->envelope;
    struct code *code = &judgement->analysis.code;
    struct series *series = &lifecycle->series;
    *series = series_ensure(judgement->db, judgement->project, envelope->suite, envelope->branch,
                            judgement->is_baseline);
    struct run_code last = run_code_of(judgement->db, code->arena, series->tip_run);
    lifecycle->is_tip = judgement->is_baseline && is_tip(lifecycle);
    if (judgement->is_baseline && last.run)
        place_in_series(lifecycle, last.commit);
    if (lifecycle->is_stale || lifecycle->is_repeat)
        return;
    // A log that is cut off says as little of the races that it lacks as of their rates.
    if (lifecycle->is_complete)
        lifecycle->counted_rounds = envelope->rounds;
    if (code->tree_id ? code->tree_id != last.tree : !str_equal(last.commit, envelope->commit))
        series->rounds_before_tip = series->rounds;
    find_changes(lifecycle, last.tree);
    if (judgement->is_baseline) {
        misses_note_changes(lifecycle);
        follow_anchors(lifecycle);
    }
}

void lifecycle_show(const struct lifecycle *lifecycle, struct pair *pair) {
    const struct judgement *judgement = lifecycle->judgement;
    struct showing *showing = &pair->showing;
    int64_t tree = judgement->analysis.code.tree_id;
    bool was_shown = pair->state.is_shown;
    pair->state.is_shown = true;
    pair->race->is_changed |= !pair->race->is_known;
    pair->race->is_known = true;
    if (showing->commit.len > 0 &&
        (!lifecycle->is_tip || str_equal(showing->commit, judgement->envelope->commit)))
        return;
    showing->commit = judgement->envelope->commit;
    showing->tree = tree;
    if (!was_shown)
        showing->tree_before = lifecycle->is_tip ? judgement->history.tip.tree : 0;
    showing->is_changed = true;
}

static void count_hits(const struct lifecycle *lifecycle, int64_t run, const hit_vec *hits) {
    const struct judgement *judgement = lifecycle->judgement;
    SCOPED(arena_release) struct arena scratch = {0};
    struct map seen = {0}, unexcused = {0};
    // A test that races on purpose says nothing of how often the others show the race.
    VEC_EACH (hit, hits) {
        if (hit->verdict.reason != REASON_IN_TEST)
            map_add(&scratch, &unexcused, MAP_KEY(hit->race));
    }
    VEC_EACH (hit, hits) {
        bool counts = lifecycle->counted_rounds > 0 && map_get(&unexcused, MAP_KEY(hit->race));
        if (map_add(&scratch, &seen, MAP_KEY(hit->race)))
            series_add_hit(judgement->db, lifecycle->series.id, hit->race, run,
                           counts ? hit->race_rounds : 0, lifecycle->series.rounds_before_tip,
                           lifecycle->unprovoked);
    }
}

// True if a race has regressed.
static bool note_shown(const struct lifecycle *lifecycle) {
    const struct judgement *judgement = lifecycle->judgement;
    const struct grouping *grouping = &judgement->grouping;
    SCOPED(arena_release) struct arena scratch = {0};
    struct map races = {0};
    struct map sites = {0};
    VEC_EACH (finding, &grouping->findings->all) {
        const struct ruling *ruling = &grouping->rulings[(*finding)->index];
        map_entry(&scratch, &races, MAP_KEY(ruling->pair->race))->value = ruling->pair->race;
        for (size_t side = 0; side < (*finding)->sides.count; side++) {
            struct site *site = ruling->sites[side];
            if (site->state.fix.phase == FIX_NONE || ruling->verdict.reason == REASON_IN_TEST)
                continue;
            map_entry(&scratch, &sites, MAP_KEY(site))->value = site;
            map_entry(&scratch, &races, MAP_KEY(site->race))->value = site->race;
        }
    }
    bool has_regressed = false;
    MAP_EACH (entry, &races) {
        struct race *race = entry->value;
        graph_load_members(grouping->graph, race);
        if (judgement->rules.insides.count + judgement->rules.tests.count > 0)
            triage_apply_rule(judgement->db, &judgement->rules, race, judgement->gate.now);
        if (judgement->is_baseline && !race->is_fresh)
            misses_note_shown(lifecycle, race);
        if (sites.entries.count > 0)
            has_regressed |= fixes_note_shown(lifecycle, race, &sites);
    }
    return has_regressed;
}

bool lifecycle_finish(struct lifecycle *lifecycle, int64_t run, const hit_vec *hits,
                      struct str programs) {
    struct judgement *judgement = lifecycle->judgement;
    struct series *series = &lifecycle->series;
    if (!lifecycle->is_repeat)
        count_hits(lifecycle, run, hits);
    bool has_regressed = note_shown(lifecycle);
    struct run_code own = run_code_of(judgement->db, judgement->analysis.arena, run);
    if (lifecycle->is_tip) {
        baseline_set_tip(judgement->db, judgement->project, judgement->base, run);
        judgement->history.tip = own;
    }
    if (!lifecycle->is_stale && !lifecycle->is_repeat) {
        series->rounds += lifecycle->counted_rounds;
        series->tip_run = run;
        series_save(judgement->db, series);
        fixes_find_copies(lifecycle, &own);
        if (judgement->is_baseline && lifecycle->is_complete)
            misses_count(lifecycle, programs);
    }
    graph_save(judgement->db, judgement->grouping.graph,
               &(struct graph_saving){.project = judgement->project});
    return has_regressed;
}
