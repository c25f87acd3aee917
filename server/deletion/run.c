#include "server/deletion/run_steps.h"

#include "server/database/column.h"
#include "server/maintenance/old_runs.h"
#include "server/store/graph_load.h"
#include "server/store/project_rules.h"
#include "server/store/races.h"
#include "server/store/samples.h"
#include "server/triage/triage.h"

#define FIRST_REPEAT "(SELECT min(id) FROM run WHERE repeat_of = ?1)"

// A run that repeats this one has no log of its own.
static void hand_log_on(struct run_deletion *deletion) {
    static const char *const statements[] = {
        "INSERT INTO log SELECT " FIRST_REPEAT ", inputs FROM log WHERE run = ?1",
        "UPDATE log_piece SET run = " FIRST_REPEAT " WHERE run = ?1",
        "UPDATE run_dumps SET run = " FIRST_REPEAT " WHERE run = ?1",
    };
    struct value run = SQL_INT(deletion->run);
    int64_t heir = db_run(deletion->db, "SELECT " FIRST_REPEAT, run);
    int64_t keeper =
        heir ? heir : db_run(deletion->db, "SELECT repeat_of FROM run WHERE id = ?1", run);
    if (!keeper)
        return;
    VEC_PUSH(deletion->arena, &deletion->result.warnings,
             arena_format(deletion->arena, "Run %lld has the same log, and keeps it.",
                          (long long)db_run(deletion->db, "SELECT number FROM run WHERE id = ?1",
                                            SQL_INT(keeper))));
    if (!heir)
        return;
    deletion_run_all(deletion, statements, COUNT(statements));
    db_run(deletion->db, "UPDATE run SET repeat_of = nullif(?2, id) WHERE repeat_of = ?1", run,
           SQL_INT(heir));
}

#define OWN_SAMPLES "(SELECT id FROM sample WHERE run = ?1)"

// A later run with the same lines at its sites stores no sample of its own.
static void hand_samples_on(const struct run_deletion *deletion) {
    struct db *db = deletion->db;
    struct value run = SQL_INT(deletion->run);
    // The next run that shows the pair then replaces its sample.
    db_run(db,
           "UPDATE pair SET sample_key = '', sample = (SELECT hit.sample FROM hit"
           " INDEXED BY hit_by_race"
           "  CROSS JOIN sample ON sample.id = hit.sample"
           "  WHERE race = pair.race AND hit.pair = pair.id AND hit.run != ?1"
           "  ORDER BY hit.run DESC LIMIT 1)"
           " WHERE sample IN " OWN_SAMPLES,
           run);
    id_vec samples = {0}, heirs = {0};
    SCOPED(query_release)
    struct query rows = db_query(db,
                                 "SELECT sample, min(run) FROM hit WHERE race IN touched_race"
                                 " AND run != ?1 AND sample IN " OWN_SAMPLES " GROUP BY sample",
                                 run);
    while (query_next(&rows)) {
        VEC_PUSH(deletion->arena, &samples, query_int(&rows, 0));
        VEC_PUSH(deletion->arena, &heirs, query_int(&rows, 1));
    }
    for (size_t i = 0; i < samples.count; i++)
        sample_move(db, samples.items[i], heirs.items[i]);
}

static void drop_references(const struct run_deletion *deletion) {
    static const char *const statements[] = {
        "UPDATE pair_test SET run = others.last_run, test = others.test,"
        " is_on_baseline = iif((SELECT is_baseline FROM run"
        " WHERE id = ?1), others.baseline_count > 0, is_on_baseline)"
        " FROM (SELECT hit.pair, program, name, max(hit.run) AS last_run, test,"
        " sum(is_baseline) AS baseline_count"
        "  FROM hit CROSS JOIN run ON run.id = hit.run"
        "  CROSS JOIN hit_test ON hit_test.run = hit.run AND hit_test.hit = hit.number"
        "  CROSS JOIN run_test ON run_test.run = hit.run AND run_test.number = test"
        "  WHERE race IN touched_race AND hit.run != ?1 GROUP BY hit.pair, program, name) AS others"
        " WHERE (pair_test.pair, pair_test.program, pair_test.name) = (others.pair,"
        " others.program, others.name)",
        "DELETE FROM pair_test WHERE run = ?1",
        "UPDATE race SET first_run = nullif(first_run, ?1), last_run = nullif(last_run, ?1)"
        " WHERE ?1 IN (first_run, last_run)",
        "DELETE FROM webhook_delivery WHERE run = ?1",
        "DELETE FROM log WHERE run = ?1",
        "UPDATE last_deleted SET run = max(run, ?1)",
        "UPDATE project SET last_deleted_number = max(last_deleted_number, own.number)"
        " FROM run AS own WHERE own.id = ?1 AND project.id = own.project",
        // The sweep takes the sources that only this run needed.
        "UPDATE retention SET is_sweep_due = 1",
    };
    deletion_run_all(deletion, statements, COUNT(statements));
}

// Their counts, titles and summaries, from what is left of them.
static void renew_races(const struct run_deletion *deletion) {
    struct db *db = deletion->db;
    if (deletion->is_baseline)
        db_run(db,
               "UPDATE race SET is_known = 0 WHERE id IN touched_race AND merged_into IS NULL"
               " AND NOT EXISTS (SELECT 1 FROM pair CROSS JOIN pair_shown ON pair = pair.id"
               " WHERE race = race.id)"
               " AND NOT EXISTS (SELECT 1 FROM site WHERE race = race.id"
               "  AND (is_accepted OR is_split OR id IN (SELECT site FROM site_state)))");
    struct rules rules = project_rules_load(db, deletion->arena, deletion->project);
    struct race_graph *graph = graph_open(db, deletion->arena, deletion->project, STR(""));
    id_vec races = query_ids(db_query(db, "SELECT id FROM touched_race"), deletion->arena);
    VEC_EACH (id, &races) {
        race_recount(db, *id);
        struct race *race = graph_load_race(graph, *id);
        if (!race)
            continue;
        triage_apply_rule(db, &rules, race, deletion->now);
        race->is_changed = true;
    }
    graph_save(db, graph, &(struct graph_saving){.project = deletion->project});
}

static bool read_run(struct run_deletion *deletion) {
    SCOPED(query_release)
    struct query row = db_query(
        deletion->db, "SELECT project, series, branch, is_baseline, number FROM run WHERE id = ?1",
        SQL_INT(deletion->run));
    if (!query_next(&row))
        return false;
    deletion->project = query_int(&row, 0);
    deletion->series = query_int(&row, 1);
    deletion->branch = query_str(&row, 2, deletion->arena);
    deletion->is_baseline = query_int(&row, 3);
    deletion->result.number = query_int(&row, 4);
    return true;
}

struct deleted_run run_delete(struct db *db, struct arena *arena, int64_t run, int64_t now) {
    struct run_deletion deletion = {.db = db, .arena = arena, .now = now, .run = run};
    if (!read_run(&deletion))
        return deletion.result;
    old_runs_begin_choice(db);
    db_run(db, "INSERT INTO old_run VALUES (?1)", SQL_INT(run));
    hand_log_on(&deletion);
    deletion_leave_baseline(&deletion);
    deletion_leave_series(&deletion);
    deletion_undo_returns(&deletion);
    deletion_forget(&deletion);
    hand_samples_on(&deletion);
    drop_references(&deletion);
    old_runs_remove_chosen(db);
    renew_races(&deletion);
    return deletion.result;
}
