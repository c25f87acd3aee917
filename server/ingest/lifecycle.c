#include "server/ingest/lifecycle.h"

#include "server/store/ancestry.h"
#include "server/store/project_rules.h"
#include "server/store/projects.h"
#include "server/store/races.h"

static enum containment contains(const struct judgement *judgement, struct str commit,
                                 struct str ancestor) {
    return ancestry_contains(judgement->db, judgement->project, commit, ancestor);
}

// After a force-push, what only the dropped commits showed is no longer on the baseline.
static void forget_dropped_commits(const struct judgement *judgement) {
    struct str commit = judgement->envelope->commit;
    str_vec showing = branch_showing_commits(judgement->db, judgement->analysis.arena,
                                             judgement->project, judgement->base);
    VEC_EACH (each, &showing) {
        if (contains(judgement, commit, *each) == CONTAINS_NO &&
            contains(judgement, *each, commit) != CONTAINS_YES)
            branch_forget_commit(judgement->db, judgement->project, judgement->base, *each);
    }
}

static bool is_behind(const struct lifecycle *lifecycle, struct str tip) {
    const struct judgement *judgement = lifecycle->judgement;
    struct str commit = judgement->envelope->commit;
    enum containment is_ahead = contains(judgement, commit, tip);
    if (is_ahead == CONTAINS_YES)
        return false;
    if (contains(judgement, tip, commit) == CONTAINS_YES ||
        series_has_commit(judgement->db, judgement->project, lifecycle->series.id, commit))
        return true;
    if (is_ahead == CONTAINS_NO)
        forget_dropped_commits(judgement);
    return false;
}

// Anchors follow each edit on the baseline, also of races that this run did not show. An edit
// that may be the fix is not followed, or older branches and a revert would lose the site.
static void note_changes(struct lifecycle *lifecycle, const struct tree *before) {
    struct judgement *judgement = lifecycle->judgement;
    struct code *code = &judgement->analysis.code;
    str_vec paths = {0};
    tree_changes(code->arena, before, code->tree, &paths);
    VEC_EACH (path, &paths) {
        series_note_change(judgement->db, judgement->project, &lifecycle->series, *path,
                           judgement->envelope->commit);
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

void lifecycle_begin(struct lifecycle *lifecycle) {
    struct judgement *judgement = lifecycle->judgement;
    const struct envelope *envelope = judgement->envelope;
    struct code *code = &judgement->analysis.code;
    struct series *series = &lifecycle->series;
    *series = series_ensure(judgement->db, judgement->project, envelope->suite, envelope->branch,
                            judgement->is_baseline);
    struct str tip = run_commit(judgement->db, code->arena, series->tip_run);
    int64_t tip_tree = run_tree(judgement->db, series->tip_run);
    lifecycle->is_stale = judgement->is_baseline && series->tip_run && is_behind(lifecycle, tip);
    if (lifecycle->is_stale || lifecycle->is_repeat)
        return;
    // A run that crashed lowers a rate, which errs towards calling races fixed too late.
    if (lifecycle->is_complete || judgement->analysis.log->reports.count > 0)
        lifecycle->counted_rounds = envelope->rounds;
    if (code->tree_id ? code->tree_id == tip_tree : str_equal(tip, envelope->commit))
        return;
    series->rounds_before_tip = series->rounds;
    const struct tree *before = judgement->is_baseline ? code_tree(code, tip_tree) : NULL;
    if (before && code->tree)
        note_changes(lifecycle, before);
}

// A release branch that is a baseline of its own may well lack a fix that the main one has.
static bool should_have_fix(const struct lifecycle *lifecycle, const struct race *race) {
    const struct judgement *judgement = lifecycle->judgement;
    return str_equal(judgement->base,
                     project_base(judgement->db, judgement->analysis.arena, judgement->project)) ||
           series_has_commit(judgement->db, judgement->project, lifecycle->series.id,
                             race->fixed_commit);
}

// True if the race has regressed.
static bool note_race_shown(const struct lifecycle *lifecycle, const struct race *race) {
    const struct judgement *judgement = lifecycle->judgement;
    struct str commit = judgement->envelope->commit;
    str_vec changes = judgement->is_baseline
                          ? race_changes(judgement->db, judgement->analysis.arena, race->id)
                          : (str_vec){0};
    VEC_EACH (change, &changes) {
        if (contains(judgement, commit, *change) != CONTAINS_NO)
            race_forget_change(judgement->db, race->id, *change);
    }
    // Where runs have no commits, no baseline run will ever come to say so.
    bool has_say = judgement->is_baseline || (commit.len == 0 && race->fixed_commit.len == 0);
    if (!race->was_fixed || race->is_regressed || !has_say)
        return false;
    if (judgement_contains(judgement, race->fixed_commit)) {
        bool is_news = race_set_regressed(judgement->db, race->id);
        if (is_news)
            race_record(judgement->db, race->id,
                        &(struct decision){.action = "regressed", .commit = commit});
        return is_news && !race->is_ignored;
    }
    if (!lifecycle->is_stale && !race->is_ignored && should_have_fix(lifecycle, race) &&
        contains(judgement, race->fixed_commit, commit) == CONTAINS_NO) {
        race_set_open(judgement->db, race->id);
        race_record(judgement->db, race->id,
                    &(struct decision){.action = "reopen",
                                       .commit = commit,
                                       .note = STR("The baseline does not contain the fix.")});
    }
    return false;
}

static void declare_fixed(const struct judgement *judgement, int64_t race) {
    // Suites run at different commits. The fix is no earlier than the last change that any saw.
    str_vec changes = race_changes(judgement->db, judgement->analysis.arena, race);
    struct str commit = {0};
    VEC_EACH (change, &changes) {
        if (commit.len == 0 || contains(judgement, *change, commit) == CONTAINS_YES)
            commit = *change;
    }
    race_set_fixed(judgement->db, race, commit);
    race_record(judgement->db, race, &(struct decision){.action = "fixed", .commit = commit});
}

bool lifecycle_finish(struct lifecycle *lifecycle, int64_t run, const hit_vec *hits,
                      struct str programs) {
    struct judgement *judgement = lifecycle->judgement;
    struct arena *arena = judgement->analysis.arena;
    struct series *series = &lifecycle->series;
    struct map seen = {0};
    VEC_EACH (hit, hits) {
        if (!map_add(arena, &seen, MAP_KEY(hit->race)))
            continue;
        if (!lifecycle->is_repeat)
            series_add_hit(judgement->db, series->id, hit->race, run,
                           lifecycle->counted_rounds > 0 ? hit->race_rounds : 0,
                           series->rounds_before_tip);
        if (judgement->rules.insides.count > 0)
            project_rules_apply(judgement->db, &judgement->rules, hit->race, judgement->gate.now);
    }
    bool has_regressed = false;
    VEC_EACH (race, &judgement->grouping.graph->races) {
        if (!(*race)->merged_into && !(*race)->is_fresh && map_get(&seen, MAP_KEY((*race)->id)))
            has_regressed |= note_race_shown(lifecycle, *race);
    }
    if (lifecycle->is_stale || lifecycle->is_repeat)
        return has_regressed;
    series->rounds += lifecycle->counted_rounds;
    series->tip_run = run;
    series_save(judgement->db, series);
    if (judgement->is_baseline && lifecycle->is_complete) {
        id_vec gone = series_add_misses(judgement->db, arena, series->id, lifecycle->counted_rounds,
                                        programs);
        VEC_EACH (race, &gone)
            declare_fixed(judgement, *race);
    }
    return has_regressed;
}
