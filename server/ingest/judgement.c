#include "server/ingest/judgement.h"

#include "common/limits.h"
#include "server/history/fix.h"
#include "server/history/showing.h"
#include "server/judge/matcher.h"
#include "server/store/excused.h"
#include "server/store/graph_load.h"
#include "server/store/project_rules.h"
#include "server/store/projects.h"
#include "server/store/runs.h"
#include "server/store/stored_code.h"

bool judgement_is_reworded_regression(struct judgement *judgement, const struct site *site) {
    struct history *history = &judgement->history;
    return judgement->is_baseline && site->state.fix.phase == FIX_REGRESSED && history->tip.tree &&
           history->tip.tree == history->code->tree_id &&
           history_contains(history, history->tip.commit, judgement->envelope->commit) ==
               CONTAINS_NO &&
           fix_is_contained(history, site, judgement->envelope->commit) == CONTAINS_NO &&
           fix_is_contained(history, site, history->tip.commit) == CONTAINS_YES;
}

bool judgement_has_fix(struct judgement *judgement, const struct site *site) {
    const struct envelope *envelope = judgement->envelope;
    enum containment answer = fix_is_contained(&judgement->history, site, envelope->commit);
    if (answer != CONTAINS_UNTOLD)
        return answer == CONTAINS_YES || judgement_is_reworded_regression(judgement, site);
    struct str commit = fix_commit(&judgement->history, &site->state.fix);
    if (baseline_ran_before(judgement->db, judgement->project, judgement->base, envelope->commit,
                            commit))
        return false;
    // A branch of untold history may be a stale one. The baseline and a merge into it are not,
    // so a fixed race that is back is caught there at the latest.
    return commit.len == 0 || !judgement->gate.sees_baseline || envelope->is_merge_queue ||
           (envelope->ancestors.count > 0 && envelope->is_pull_request &&
            envelope->ancestors.items[0].parents.count > 1);
}

static bool has_fix(void *context, const struct site *site) {
    return judgement_has_fix(context, site);
}

static bool still_shows(void *context, const struct pair *pair) {
    struct judgement *judgement = context;
    // The baseline may have shown it before its test was excused.
    return !pair_is_excused_on_baseline(judgement->db, &judgement->rules, pair->id,
                                        judgement->gate.now) &&
           showing_lasts(&judgement->history, pair);
}

static void find_standing(struct judgement *judgement, struct arena *arena) {
    const struct envelope *envelope = judgement->envelope;
    struct str main_base = project_base(judgement->db, arena, judgement->project);
    judgement->base = envelope->base.len > 0 ? envelope->base : main_base;
    if (judgement->base.len == 0)
        judgement->base = str_equal(envelope->branch, STR("master")) ? STR("master") : STR("main");
    bool has_commit = envelope->commit.len > 0;
    bool is_proposal = envelope->is_pull_request || envelope->is_merge_queue;
    bool is_on_base = !is_proposal && str_equal(envelope->branch, judgement->base);
    judgement->is_baseline = is_on_base && has_commit && !envelope->is_modified;
    judgement->is_main_baseline =
        judgement->is_baseline && (main_base.len == 0 || str_equal(main_base, judgement->base));
    judgement->gate.sees_baseline =
        has_commit && (is_proposal || (envelope->branch.len > 0 && !is_on_base));
}

static int64_t last_tree(const struct judgement *judgement) {
    return baseline_last_tree(judgement->db, judgement->project, judgement->base,
                              judgement->history.tip);
}

int64_t judgement_branching_tree(const struct judgement *judgement) {
    VEC_EACH (ancestor, &judgement->envelope->ancestors) {
        int64_t tree =
            baseline_tree_at(judgement->db, judgement->project, judgement->base, ancestor->commit);
        for (size_t i = 0; !tree && i < ancestor->parents.count; i++)
            tree = baseline_tree_at(judgement->db, judgement->project, judgement->base,
                                    ancestor->parents.items[i]);
        if (tree)
            return tree;
    }
    return last_tree(judgement);
}

static void open_gate(struct judgement *judgement, int64_t now) {
    struct gate *gate = &judgement->gate;
    gate->now = now;
    gate->context = judgement;
    gate->has_fix = has_fix;
    gate->still_shows = still_shows;
    if (judgement->analysis.log->reports.count == 0)
        return;
    gate->passed_tree = baseline_passed_tree(judgement->db, judgement->project, judgement->base);
    if (gate->sees_baseline) {
        gate->baseline_trees[0] = judgement_branching_tree(judgement);
        gate->baseline_trees[1] = last_tree(judgement);
    }
}

// Only the file makes a race known. The store still groups, and still knows what was fixed.
static void judge_by_file(struct judgement *judgement, struct baseline_file *file) {
    struct analysis *analysis = &judgement->analysis;
    struct gate gate = {.now = judgement->gate.now,
                        .rules = &file->rules,
                        .is_baseline_file = true,
                        .passed_tree = BASELINE_FILE_TREE};
    code_add_tree(&analysis->code, BASELINE_FILE_TREE, &file->sources);
    struct match *matches = matches_find(&file->graph, &analysis->code, &analysis->findings, false);
    judgement->file_rulings =
        gate_judge(&file->graph, &analysis->code, &gate, &analysis->findings, matches);
    for (size_t i = 0; i < analysis->findings.all.count; i++) {
        struct ruling *ruling = &judgement->grouping.rulings[i];
        const struct ruling *by_file = &judgement->file_rulings[i];
        if (ruling->has_regressed && by_file->verdict.status == STATUS_KNOWN) {
            ruling->verdict.status = STATUS_REGRESSED;
            ruling->verdict.reason = REASON_REGRESSED;
            ruling->deciding = ruling->regressed;
        } else {
            ruling->verdict = by_file->verdict;
            ruling->deciding = by_file->deciding;
        }
    }
}

bool judgement_prepare(struct judgement *judgement, struct arena *arena, struct store *store,
                       const struct upload *upload, struct error *err) {
    *judgement = (struct judgement){.envelope = &upload->envelope, .gate.rules = &judgement->rules};
    const struct checkout *checkout = &judgement->checkout;
    SCOPED(store_return) struct db *db = store_read(store);
    int64_t project = project_find(db, upload->project);
    judgement->rules = project_rules_load(db, arena, project);
    if (!db_check(db, err) || !checkout_read(arena, upload, &judgement->checkout, err))
        return false;
    judgement->in_force = checkout->file ? &checkout->file->rules : &judgement->rules;
    analysis_make(&judgement->analysis, &upload->log,
                  code_open(arena, db, project, checkout->tree, 0), judgement->in_force,
                  &upload->envelope.programs);
    if (!db_check(db, err))
        return false;
    const struct findings *findings = &judgement->analysis.findings;
    return (findings->observed_sites.count <= RUN_MAX_SITES &&
            findings->all.count <= RUN_MAX_SITES) ||
           error_set(
               err, ERR_TOO_LARGE,
               "the run passes the limit of %d different sites or reports; upload it in parts",
               RUN_MAX_SITES);
}

void judge_upload(struct judgement *judgement, struct db *db, int64_t project, int64_t tree_id,
                  int64_t now) {
    struct analysis *analysis = &judgement->analysis;
    struct arena *arena = analysis->arena;
    const struct checkout *checkout = &judgement->checkout;
    judgement->db = db;
    judgement->project = project;
    find_standing(judgement, arena);
    code_reopen(&analysis->code, db, project, tree_id);
    judgement->history = history_open(db, project, judgement->base, &analysis->code);
    open_gate(judgement, now);
    struct grouping *grouping = &judgement->grouping;
    *grouping = (struct grouping){.graph = graph_open(db, arena, project, judgement->base),
                                  .code = &analysis->code,
                                  .findings = &analysis->findings,
                                  .is_baseline = judgement->is_baseline};
    grouping->matches = matches_find(grouping->graph, grouping->code, grouping->findings, false);
    grouping->rulings = gate_judge(grouping->graph, grouping->code, &judgement->gate,
                                   grouping->findings, grouping->matches);
    if (checkout->file)
        judge_by_file(judgement, checkout->file);
    for (size_t i = 0; i < analysis->findings.all.count; i++)
        judgement->has_failed |= status_fails(grouping->rulings[i].verdict.status);
}
