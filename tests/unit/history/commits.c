#include "server/history/commits.h"
#include "server/store/ancestry.h"
#include "server/store/projects.h"
#include "tests/unit/check.h"
#include "tests/unit/store.h"

#include <stdlib.h>

static struct str name(struct commits *commits, unsigned number) {
    return arena_format(commits->arena, "c%u", number);
}

static void test_a_branch_reads_back_only_to_where_it_parted(void **state) {
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(store_return) struct db *db = store_write(*state);
    struct commits commits = {.db = db, .arena = &arena, .project = project_ensure(db, STR("p"))};
    for (unsigned i = 1; i <= 2000; i++)
        ancestry_add(db, commits.project, name(&commits, i),
                     &(str_vec){(struct str[]){name(&commits, i - 1)}, 1, 1});
    ancestry_add(db, commits.project, STR("branch"),
                 &(str_vec){(struct str[]){STR("c1990")}, 1, 1});
    CHECK(commits_contain(&commits, STR("branch"), STR("c2000")) == CONTAINS_NO, "the fix");
    CHECK(commits_contain(&commits, STR("branch"), STR("c1985")) == CONTAINS_YES, "the race");
    CHECK(commits_are_told_since(&commits, STR("branch"), STR("c1985")), "since the race");
    CHECK(commits.by_id.entries.count < 40, "%zu commits", commits.by_id.entries.count);
}

// Histories with merges and gaps, against the sets of all ancestors.
static void test_answers_are_those_of_a_whole_walk(void **state) {
    enum { COMMITS = 24, HISTORIES = 40 };
    unsigned seed = 1;
    for (int history = 0; history < HISTORIES; history++) {
        SCOPED(arena_release) struct arena arena = {0};
        SCOPED(store_return) struct db *db = store_write(*state);
        struct commits commits = {
            .db = db, .arena = &arena, .project = project_ensure(db, STR("p"))};
        uint32_t ancestors[COMMITS], gaps = 0;
        for (unsigned i = 0; i < COMMITS; i++) {
            ancestors[i] = 1U << i;
            if (rand_r(&seed) % 8 == 0) {
                gaps |= 1U << i;
                continue;
            }
            str_vec parents = {0};
            for (int count = i > 0 ? 1 + rand_r(&seed) % 3 / 2 : 0; count > 0; count--) {
                unsigned parent = i - 1 - (unsigned)rand_r(&seed) % (i < 6 ? i : 6);
                ancestors[i] |= ancestors[parent];
                VEC_PUSH(&arena, &parents, name(&commits, parent));
            }
            ancestry_add(db, commits.project, name(&commits, i), &parents);
        }
        for (unsigned i = 0; i < COMMITS * COMMITS; i++) {
            unsigned ours = (i * 7 + (unsigned)history) % COMMITS, theirs = i / COMMITS;
            bool is_told = (ancestors[ours] & gaps & ~ancestors[theirs]) == 0;
            enum containment want = ancestors[ours] >> theirs & 1 ? CONTAINS_YES
                                    : is_told                     ? CONTAINS_NO
                                                                  : CONTAINS_UNTOLD;
            if (i % 5 == 0) // What is loaded already changes the order of a walk.
                commits = (struct commits){.db = db, .arena = &arena, .project = commits.project};
            struct str a = name(&commits, ours), b = name(&commits, theirs);
            CHECK(commits_contain(&commits, a, b) == want &&
                      commits_are_told_since(&commits, a, b) == is_told,
                  "history %d: %s and %s", history, a.ptr, b.ptr);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_branch_reads_back_only_to_where_it_parted),
        cmocka_unit_test(test_answers_are_those_of_a_whole_walk),
    };
    return cmocka_run_group_tests(tests, open_store, remove_store);
}
