#include "common/buffer.h"
#include "common/file.h"
#include "server/database/store.h"
#include "tests/unit/check.h"
#include "tests/unit/store.h"

#include <stdlib.h>
#include <sys/stat.h>

static int64_t count_nested(struct db *db, int depth) {
    SCOPED(query_release) struct query rows = db_query(db, "VALUES (1), (2), (3)");
    int64_t count = 0;
    while (query_next(&rows))
        count += depth > 1 ? count_nested(db, depth - 1) : 1;
    assert_false(query_next(&rows));
    return count;
}

static void test_one_statement_can_nest(void **state) {
    SCOPED(store_return) struct db *db = store_read(*state);
    assert_int_equal(count_nested(db, 3), 27);
}

static void test_an_empty_text_is_not_null(void **state) {
    SCOPED(store_return) struct db *db = store_read(*state);
    assert_true(db_run(db, "SELECT ?1 IS '' AND ?2 IS x'' AND ?3 IS NULL",
                       SQL_TEXT((struct str){0}), SQL_BLOB((struct str){0}), SQL_ID(0)));
}

static void add_project(struct db *db, struct str name) {
    db_run(db, "INSERT INTO project (name) VALUES (?1)", SQL_TEXT(name));
}

// SQLite rolls back by itself on a full disk, and would then commit each later statement alone.
static void test_nothing_is_written_after_a_failure(void **state) {
    static const char large[1 << 20] = "large";
    struct error err;
    SCOPED(store_return) struct db *db = store_write(*state);
    db_run(db, "PRAGMA max_page_count = 1");
    add_project(db, STR("before"));
    add_project(db, (struct str){large, sizeof(large)});
    add_project(db, STR("after"));
    assert_false(store_commit(db, &err));
    assert_int_equal(err.kind, ERR_STORAGE);
    store_return(&db);

    db = store_write(*state);
    assert_int_equal(db_run(db, "SELECT count(*) FROM project"), 0);
    add_project(db, STR("later"));
    assert_true(store_commit(db, &err));
}

static void test_the_log_of_writes_does_not_grow_for_ever(void **state) {
    enum { WRITES = 20, WRITE_BYTES = 2 << 20 };
    for (int i = 0; i < WRITES; i++) {
        SCOPED(store_return) struct db *db = store_write(*state);
        db_run(db, "INSERT INTO project (name, base) VALUES (?1, hex(zeroblob(?2 / 2)))",
               SQL_INT(i), SQL_INT(WRITE_BYTES));
        assert_true(store_commit(db, &(struct error){0}));
    }
    SCOPED(buffer_release) struct buffer path = {0};
    buffer_format(&path, "%s/racebook.db-wal", store_folder(*state));
    struct stat status;
    assert_int_equal(stat(path.ptr, &status), 0);
    assert_in_range(status.st_size, 1, 4 * WRITE_BYTES);
}

static void test_the_writer_is_durable_and_readers_cannot_write(void **state) {
    struct error err;
    SCOPED(store_return) struct db *writer = store_write(*state);
    assert_true(db_run(writer,
                       "SELECT journal_mode = 'wal' AND synchronous = 2 AND auto_vacuum = 2"
                       " FROM pragma_journal_mode, pragma_synchronous, pragma_auto_vacuum"));
    SCOPED(store_return) struct db *reader = store_read(*state);
    add_project(reader, STR("shop"));
    assert_false(db_check(reader, &err));
}

// Otherwise SQLite 3.40's integrity_check reports NULLs in a sound table.
static void test_key_columns_come_first_in_tables_without_rowid(void **state) {
    SCOPED(store_return) struct db *db = store_read(*state);
    SCOPED(query_release)
    struct query rows = db_query(
        db,
        "SELECT list.name FROM pragma_table_list AS list, pragma_table_info(list.name) AS info"
        " WHERE list.wr AND info.pk NOT IN (0, info.cid + 1)");
    CHECK(!query_next(&rows), "%.*s", STR_ARG(query_bytes(&rows, 0)));
    assert_true(db_check(db, &(struct error){0}));
}

#define WITH_STORE(test) cmocka_unit_test_setup_teardown(test, open_store, remove_store)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_STORE(test_one_statement_can_nest),
        WITH_STORE(test_key_columns_come_first_in_tables_without_rowid),
        WITH_STORE(test_an_empty_text_is_not_null),
        WITH_STORE(test_nothing_is_written_after_a_failure),
        WITH_STORE(test_the_log_of_writes_does_not_grow_for_ever),
        WITH_STORE(test_the_writer_is_durable_and_readers_cannot_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
