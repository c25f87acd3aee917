#include "server/maintenance/tables.h"
#include "server/database/column.h"
#include "server/deletion/project.h"
#include "tests/unit/check.h"
#include "tests/unit/store.h"

static str_vec schema_tables(struct db *db, struct arena *arena) {
    return query_strs(db_query(db,
                               "SELECT name FROM pragma_table_list WHERE schema = 'main'"
                               " AND type != 'shadow' AND name NOT LIKE 'sqlite%'"),
                      arena);
}

// By a foreign key, or by a column's name: not every reference is declared.
static bool refers_to_runs(struct db *db, struct str table) {
    return db_run(db,
                  "SELECT 1 FROM (SELECT \"table\" AS name FROM pragma_foreign_key_list(?1)"
                  " UNION SELECT name FROM pragma_table_info(?1))"
                  " WHERE name IN ('run', 'race', 'site', 'pair', 'series', 'sample', 'log')"
                  " OR name GLOB '*_run'",
                  SQL_TEXT(table));
}

static bool is_among(struct str name, const char *const *names) {
    while (*names && !str_equal(name, str_from(*names)))
        names++;
    return *names;
}

static void test_deleting_a_project_knows_every_table(void **state) {
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(store_return) struct db *db = store_read(*state);
    str_vec names = schema_tables(db, &arena);
    VEC_EACH (name, &names) {
        const struct project_table *table = project_tables;
        while (table->name && !str_equal(*name, str_from(table->name)))
            table++;
        CHECK(table->name, "say in server/deletion/project.c how a project leaves %s", name->ptr);
        bool has_owner = refers_to_runs(db, *name) ||
                         db_run(db, "SELECT 1 FROM pragma_table_info(?1) WHERE name = 'project'",
                                SQL_TEXT(*name));
        CHECK(table->deletion || !has_owner || str_equal(*name, STR("last_deleted")),
              "%s has rows of projects, and no deletion", name->ptr);
    }
}

static void test_deleting_a_run_knows_every_table(void **state) {
    static const char *const with_own_step[] = {
        "baseline", "deleted_baseline_run", "last_deleted", "log", "pair_test", "webhook_delivery",
        NULL};
    // These have no run of their own. A site's fix_run only says which runs came after its fix.
    static const char *const going_with_parent[] = {"log_piece",  "run_dumps",   "sample_site",
                                                    "pair_shown", "pair_inside", "site_caller",
                                                    "site_state", NULL};
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(store_return) struct db *db = store_read(*state);
    str_vec names = schema_tables(db, &arena);
    VEC_EACH (name, &names) {
        const struct table *table = tables;
        while (table->name && !str_equal(*name, str_from(table->name)))
            table++;
        bool goes_with_run = db_run(db,
                                    "SELECT 1 FROM pragma_foreign_key_list(?1) WHERE \"table\" = "
                                    "'run' AND on_delete = 'CASCADE'",
                                    SQL_TEXT(*name));
        CHECK(!refers_to_runs(db, *name) || table->removal || goes_with_run ||
                  is_among(*name, with_own_step) || is_among(*name, going_with_parent),
              "see to %s in server/deletion/run.c, and list it in this test", name->ptr);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_deleting_a_project_knows_every_table),
                                       cmocka_unit_test(test_deleting_a_run_knows_every_table)};
    return cmocka_run_group_tests(tests, open_store, remove_store);
}
