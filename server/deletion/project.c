#include "server/deletion/project.h"

#include "server/database/column.h"
#include "server/store/tokens.h"

#include <unistd.h>

#define WHERE(table, condition)                                                                    \
    { table, "DELETE FROM " table " WHERE " condition }
#define RUNS "(SELECT id FROM run WHERE project = ?1)"
#define RACES "(SELECT id FROM race WHERE project = ?1)"
#define OF_PROJECT(table) WHERE(table, "project = ?1")
#define OF_RUNS(table) WHERE(table, "run IN " RUNS)
#define OF_RACES(table) WHERE(table, "race IN " RACES)
#define OF_SITES(table) WHERE(table, "site IN (SELECT id FROM site WHERE project = ?1)")
#define OF_PAIRS(table) WHERE(table, "pair IN (SELECT id FROM pair WHERE race IN " RACES ")")

const struct project_table project_tables[] = {
    {"token", NULL},
    {"sign_in", NULL},
    {"retention", NULL},
    {"last_deleted", NULL},
    {"triage_answer", NULL}, // Its rows last a day.
    {"race_search", NULL},   // A trigger of race_text clears it.

    WHERE("sample_site", "sample IN (SELECT id FROM sample WHERE run IN " RUNS ")"),
    OF_RUNS("sample"),
    OF_RUNS("log_piece"),
    OF_RUNS("log"),
    OF_RUNS("run_dumps"),
    OF_RUNS("run_test"),
    OF_RUNS("hit_test"),
    OF_RUNS("hit"),
    OF_PAIRS("pair_shown"),
    OF_PAIRS("pair_inside"),
    OF_PAIRS("pair_test"),
    OF_SITES("site_at"),
    OF_SITES("site_caller"),
    OF_SITES("site_state"),
    OF_RACES("pair"),
    OF_RACES("decision"),
    OF_RACES("race_series"),
    OF_RACES("race_file"),
    OF_RACES("race_program"),
    OF_RACES("race_text"),
    OF_PROJECT("site"),
    OF_PROJECT("race"),
    OF_PROJECT("awaited_binary"),
    OF_PROJECT("webhook_delivery"),
    OF_PROJECT("webhook"),
    OF_PROJECT("run"),
    OF_PROJECT("series"),
    OF_PROJECT("baseline"),
    OF_PROJECT("deleted_baseline_run"),
    OF_PROJECT("ancestry"),
    OF_PROJECT("content"),
    OF_PROJECT("binary"),
    OF_PROJECT("build_sources"),
    OF_PROJECT("project_rule"),
    OF_PROJECT("public_project"),
    OF_PROJECT("token_project"),
    WHERE("project", "id = ?1"),
    {0},
};

static id_vec own_tokens(struct db *db, struct arena *arena, int64_t project) {
    return query_ids(db_query(db,
                              "SELECT token FROM token_project JOIN token ON token.id = token"
                              " WHERE revoked_at IS NULL GROUP BY token"
                              " HAVING count(*) = 1 AND min(project) = ?1",
                              SQL_INT(project)),
                     arena);
}

static void delete_rows(struct db *db, int64_t project) {
    db_run(db,
           "UPDATE last_deleted SET project = max(project, ?1),"
           " run = max(run, (SELECT ifnull(max(id), 0) FROM run))",
           SQL_INT(project));
    for (const struct project_table *table = project_tables; table->name; table++) {
        if (table->deletion)
            db_run(db, table->deletion, SQL_INT(project));
    }
    // The sweep returns the space to the file system.
    db_run(db, "UPDATE retention SET is_sweep_due = 1");
}

bool project_delete(struct store *store, int64_t project, bool is_dry_run,
                    struct deleted_project *deleted, struct error *err) {
    SCOPED(arena_release) struct arena arena = {0};
    // With foreign keys, each run that goes would cost a scan of all other projects' races.
    SCOPED(store_return)
    struct db *db = is_dry_run ? store_read(store) : store_write_unchecked(store);
    id_vec tokens = own_tokens(db, &arena, project);
    id_vec binaries = query_ids(
        db_query(db, "SELECT id FROM binary WHERE project = ?1", SQL_INT(project)), &arena);
    *deleted = (struct deleted_project){
        .runs = db_run(db, "SELECT count(*) FROM run WHERE project = ?1", SQL_INT(project)),
        .races = db_run(db, "SELECT count(*) FROM race WHERE project = ?1 AND merged_into IS NULL",
                        SQL_INT(project)),
        .binaries = (int64_t)binaries.count,
        .revoked_tokens = (int64_t)tokens.count,
    };
    if (is_dry_run)
        return db_check(db, err);
    VEC_EACH (token, &tokens)
        token_revoke(db, *token);
    delete_rows(db, project);
    if (!store_commit(db, err))
        return false;
    store_return(&db);
    VEC_EACH (binary, &binaries)
        unlink(binary_path_in(&arena, store_folder(store), *binary));
    return true;
}
