#include "server/maintenance/tables.h"
#include "server/database/column.h"
#include "tests/unit/check.h"
#include "tests/unit/store.h"

static void test_retention_knows_every_table(void **state) {
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(store_return) struct db *db = store_read(*state);
    str_vec names = query_strs(db_query(db,
                                        "SELECT name FROM pragma_table_list WHERE schema = 'main'"
                                        " AND type != 'shadow' AND name NOT LIKE 'sqlite%'"),
                               &arena);
    VEC_EACH (name, &names) {
        const struct table *table = tables;
        while (table->name && !str_equal(*name, str_from(table->name)))
            table++;
        CHECK(table->name, "say in server/maintenance/tables.c what bounds %s", name->ptr);
        bool cascades =
            db_run(db, "SELECT 1 FROM pragma_foreign_key_list(?1) WHERE on_delete = 'CASCADE'",
                   SQL_TEXT(*name));
        CHECK(cascades || table->bound != BOUND_BY_PARENT, "%s has no parent to go with",
              name->ptr);
        bool grows_with_runs =
            db_run(db,
                   "SELECT 1 FROM pragma_foreign_key_list(?1)"
                   " WHERE \"table\" IN ('run', 'race', 'site', 'pair', 'series')",
                   SQL_TEXT(*name));
        CHECK(!grows_with_runs || table->bound != BOUND_BY_USERS, "%s grows with runs", name->ptr);
    }
    size_t count = 0;
    while (tables[count].name)
        count++;
    CHECK(count == names.count, "%zu are listed, and the schema has %zu", count, names.count);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_retention_knows_every_table)};
    return cmocka_run_group_tests(tests, open_store, remove_store);
}
