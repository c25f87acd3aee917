#include "client/capture/memory_kills.h"

#include "client/capture/diagnosis.h"
#include "client/capture/paths.h"
#include "common/file.h"
#include "tests/unit/check.h"

#include <stdlib.h>

static void put(struct arena *arena, const char *root, const char *path, const char *text) {
    struct str whole = arena_format(arena, "%s%s", root, path);
    struct error err;
    CHECK(folder_create(path_folder(arena, whole), 0700, &err) &&
              file_replace(whole.ptr, str_from(text), 0600, &err),
          "%s", err.text);
}

static void test_control_groups(void **state) {
    (void)state;
    static const char version_1[] = "oom_kill_disable 0\nunder_oom 0\noom_kill 3\n";
    static const char version_2[] = "max 9\noom 5\noom_kill 3\noom_group_kill 0\n";
    static const struct {
        const char *name, *groups, *path, *text;
        uint64_t count;
    } cases[] = {
        {"version 2", "0::/ci/job\n", "/sys/fs/cgroup/ci/job/memory.events", version_2, 3},
        {"counted above", "0::/ci/job\n", "/sys/fs/cgroup/ci/memory.events", version_2, 3},
        {"namespace", "0::/\n", "/sys/fs/cgroup/memory.events", version_2, 3},
        {"another's", "0::/ci/job\n", "/sys/fs/cgroup/ci/other/memory.events", version_2, 0},
        {"version 1", "5:cpu:/\n4:memory:/ci\n0::/\n",
         "/sys/fs/cgroup/memory/ci/memory.oom_control", version_1, 3},
        {"container", "4:memory:/docker/1f\n", "/sys/fs/cgroup/memory/memory.oom_control",
         version_1, 3},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        SCOPED(arena_release) struct arena arena = {0};
        char root[] = "/tmp/racebook-test-XXXXXX";
        struct error err;
        CHECK(mkdtemp(root), "%s", cases[i].name);
        put(&arena, root, "/proc/self/cgroup", cases[i].groups);
        put(&arena, root, cases[i].path, cases[i].text);
        uint64_t count = memory_kills_count(root);
        CHECK(folder_remove(root, &err) && count == cases[i].count, "%s", cases[i].name);
    }
}

static void test_memory_is_named_only_when_it_is_the_cause(void **state) {
    (void)state;
    static const char *const endings[] = {"it was killed.\n",
                                          "as were others, some of them for lack of memory.\n",
                                          "it was killed for lack of memory.\n"};
    const struct process killed = {.record = {.pid = 7, .stage = STAGE_RUNNING},
                                   .executable = STR("/t"),
                                   .program.name = STR("t")};
    for (size_t kills = 0; kills < COUNT(endings); kills++) {
        SCOPED(arena_release) struct arena arena = {0};
        struct processes processes = {0};
        VEC_PUSH(&arena, &processes.all, killed);
        VEC_PUSH(&arena, &processes.all, killed);
        str_vec problems = {0};
        struct diagnosis diagnosis = {
            .arena = &arena, .problems = &problems, .memory_kill_count = kills};
        diagnose_process(&diagnosis, &processes, &killed, STR(""));
        CHECK(problems.count == 1 && str_contains(problems.items[0], str_from(endings[kills])),
              "%zu kills", kills);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_control_groups),
        cmocka_unit_test(test_memory_is_named_only_when_it_is_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
