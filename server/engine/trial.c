#include "server/engine/trial.h"

#include "common/limits.h"
#include "server/races/matcher.h"
#include "server/store/ancestry.h"
#include "server/store/project_rules.h"
#include "server/store/projects.h"
#include "server/store/runs.h"
#include "server/store/shelf.h"
#include "server/store/stored_code.h"

#include <time.h>

bool trial_contains(const struct trial *trial, struct str commit) {
    const struct envelope *envelope = trial->envelope;
    enum containment answer =
        ancestry_contains(trial->db, trial->project, envelope->commit, commit);
    if (answer != CONTAINS_UNTOLD)
        return answer == CONTAINS_YES;
    if (baseline_ran_before(trial->db, trial->project, trial->base, envelope->commit, commit))
        return false;
    // A branch of untold history may be a stale one. The baseline and a merge into it are not,
    // so a fixed race that is back is caught there at the latest.
    return commit.len == 0 || !trial->gate.sees_baseline || envelope->is_merge_queue ||
           (envelope->ancestors.count > 0 && envelope->is_pull_request &&
            envelope->ancestors.items[0].parents.count > 1);
}

static bool contains(void *context, struct str commit) {
    return trial_contains(context, commit);
}

static void find_standing(struct trial *trial, struct arena *arena) {
    const struct envelope *envelope = trial->envelope;
    trial->base = envelope->base;
    if (trial->base.len == 0)
        trial->base = project_base(trial->db, arena, trial->project);
    if (trial->base.len == 0)
        trial->base = str_equal(envelope->branch, STR("master")) ? STR("master") : STR("main");
    bool has_commit = envelope->commit.len > 0;
    bool is_proposal = envelope->is_pull_request || envelope->is_merge_queue;
    bool is_on_base = !is_proposal && str_equal(envelope->branch, trial->base);
    trial->is_baseline = is_on_base && has_commit && !envelope->is_modified;
    trial->gate.sees_baseline =
        has_commit && (is_proposal || (envelope->branch.len > 0 && !is_on_base));
}

// The baseline's code at the nearest commit of this run's history that has had a run.
static int64_t find_branching_tree(const struct trial *trial) {
    VEC_EACH (ancestor, &trial->envelope->ancestors) {
        int64_t tree = baseline_tree_at(trial->db, trial->project, trial->base, ancestor->commit);
        for (size_t i = 0; !tree && i < ancestor->parents.count; i++)
            tree = baseline_tree_at(trial->db, trial->project, trial->base,
                                    ancestor->parents.items[i]);
        if (tree)
            return tree;
    }
    return 0;
}

static void open_gate(struct trial *trial) {
    struct gate *gate = &trial->gate;
    gate->now = time(NULL);
    gate->context = trial;
    gate->contains = contains;
    if (trial->analysis.log->reports.count == 0)
        return;
    gate->passed_tree = baseline_passed_tree(trial->db, trial->project, trial->base);
    if (gate->sees_baseline) {
        gate->baseline_trees[0] = find_branching_tree(trial);
        gate->baseline_trees[1] =
            run_tree(trial->db, baseline_tip(trial->db, trial->project, trial->base));
    }
}

// Only the file makes a race known. The store still groups, and still knows what was fixed.
static void judge_by_file(struct trial *trial, struct baseline_file *file) {
    struct analysis *analysis = &trial->analysis;
    struct gate gate = {.now = trial->gate.now,
                        .rules = &file->rules,
                        .is_baseline_file = true,
                        .passed_tree = BASELINE_FILE_TREE};
    code_add_tree(&analysis->code, BASELINE_FILE_TREE, &file->sources);
    struct match *matches = matches_find(&file->book, &analysis->code, &analysis->findings, false);
    trial->file_rulings =
        gate_judge(&file->book, &analysis->code, &gate, &analysis->findings, matches);
    for (size_t i = 0; i < analysis->findings.all.count; i++) {
        struct ruling *ruling = &trial->grouping.rulings[i];
        const struct ruling *by_file = &trial->file_rulings[i];
        if (ruling->verdict.status != STATUS_REGRESSED || by_file->verdict.status != STATUS_KNOWN) {
            ruling->verdict = by_file->verdict;
            ruling->deciding = by_file->deciding;
        }
    }
}

bool trial_prepare(struct trial *trial, struct arena *arena, struct store *store,
                   const struct upload *upload, struct error *err) {
    *trial = (struct trial){.envelope = &upload->envelope, .gate.rules = &trial->rules};
    const struct checkout *checkout = &trial->checkout;
    SCOPED(store_return) struct db *db = store_read(store);
    trial->rules = project_rules_load(db, arena, project_find(db, upload->project));
    if (!db_check(db, err) || !checkout_read(arena, upload, &trial->checkout, err))
        return false;
    store_return(&db);
    const struct rules *in_force = checkout->file ? &checkout->file->rules : &trial->rules;
    trial->analysis = analysis_make(arena, &upload->log, checkout->tree, &in_force->skips);
    const struct findings *findings = &trial->analysis.findings;
    return (findings->places.count <= RUN_MAX_SITES && findings->all.count <= RUN_MAX_SITES) ||
           error_set(
               err, ERR_TOO_LARGE,
               "the run passes the limit of %d different sites or reports; upload it in parts",
               RUN_MAX_SITES);
}

void trial_hold(struct trial *trial, struct db *db, int64_t project, int64_t tree_id) {
    struct analysis *analysis = &trial->analysis;
    struct arena *arena = analysis->arena;
    const struct checkout *checkout = &trial->checkout;
    trial->db = db;
    trial->project = project;
    find_standing(trial, arena);
    analysis_add_code(analysis, code_open(arena, db, project, checkout->tree, tree_id));
    open_gate(trial);
    struct grouping *grouping = &trial->grouping;
    *grouping = (struct grouping){.book = shelf_open(db, arena, project, trial->base),
                                  .code = &analysis->code,
                                  .findings = &analysis->findings,
                                  .is_baseline = trial->is_baseline};
    grouping->matches = matches_find(grouping->book, grouping->code, grouping->findings, false);
    grouping->rulings = gate_judge(grouping->book, grouping->code, &trial->gate, grouping->findings,
                                   grouping->matches);
    if (checkout->file)
        judge_by_file(trial, checkout->file);
    for (size_t i = 0; i < analysis->findings.all.count; i++)
        trial->has_failed |= status_fails(grouping->rulings[i].verdict.status);
}
