#include "server/store/tests.h"

#include "common/map.h"
#include "common/text.h"

struct stored_test {
    size_t number;
    struct str program, name;
};

static struct str valid_text(struct arena *arena, struct str text) {
    SCOPED(buffer_release) struct buffer valid = {0};
    text_add_valid(&valid, text);
    return arena_copy(arena, buffer_str(&valid));
}

static struct stored_test add_test(struct db *db, struct arena *arena, int64_t run, size_t number,
                                   const struct hit_test *shown) {
    const struct test *test = shown->test;
    SCOPED(buffer_release) struct buffer names = {0};
    test_write_cases(&names, test);
    struct stored_test stored = {number, valid_text(arena, test->program),
                                 valid_text(arena, buffer_str(&names))};
    db_run(db, "INSERT INTO run_test VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)", SQL_INT(run),
           SQL_INT(number), SQL_TEXT(stored.program), SQL_TEXT(stored.name),
           SQL_TEXT(told_by_name(test->told_by)), SQL_TEXT(test->seed), SQL_TEXT(test->command),
           SQL_INT(shown->is_excused));
    return stored;
}

void run_put_tests(struct db *db, int64_t run, const hit_test_vec *tests) {
    db_run(db, "DELETE FROM hit_test WHERE run = ?1", SQL_INT(run));
    db_run(db, "DELETE FROM run_test WHERE run = ?1", SQL_INT(run));
    if (tests->count == 0)
        return;
    SCOPED(arena_release) struct arena scratch = {0};
    struct map all = {0};
    bool is_baseline = db_run(db, "SELECT is_baseline FROM run WHERE id = ?1", SQL_INT(run));
    VEC_EACH (each, tests) {
        const void *key[] = {each->test};
        struct map_entry *entry = map_entry(&scratch, &all, MAP_KEY(key));
        if (!entry->value) {
            entry->value = ARENA_NEW(&scratch, struct stored_test, 1);
            *(struct stored_test *)entry->value =
                add_test(db, &scratch, run, all.entries.count - 1, each);
        }
        const struct stored_test *stored = entry->value;
        db_run(db, "INSERT INTO hit_test VALUES (?1, ?2, ?3)", SQL_INT(run), SQL_INT(each->hit),
               SQL_INT(stored->number));
        db_run(
            db,
            "INSERT INTO pair_test VALUES (?1, ?2, ?3, ?4, ?5, ?6)"
            " ON CONFLICT DO UPDATE SET is_on_baseline = is_on_baseline OR excluded.is_on_baseline,"
            " test = iif(excluded.run >= run, excluded.test, test), run = max(run, excluded.run)",
            SQL_INT(each->pair), SQL_TEXT(stored->program), SQL_TEXT(stored->name), SQL_INT(run),
            SQL_INT(stored->number), SQL_INT(is_baseline));
    }
    db_run(db,
           "WITH renewed AS MATERIALIZED (SELECT race,"
           " substr(text, 1, instr(text || char(31), char(31)) - 1) || "
           RACE_TESTS_TEXT("race_text.race") " AS text"
           " FROM race_text WHERE race IN (SELECT race FROM hit WHERE run = ?1))"
           " UPDATE race_text SET text = renewed.text FROM renewed"
           " WHERE race_text.race = renewed.race AND race_text.text != renewed.text",
           SQL_INT(run));
}
