#include "client/capture/runner.h"

#include "client/capture/dune.h"
#include "client/capture/paths.h"
#include "common/file.h"
#include "common/limits.h"
#include "common/path.h"

#include <stdio.h>
#include <sys/stat.h>

enum { LINE_BYTES = 16 << 10 };

struct ctest_entry {
    struct str name, command, folder;
};

typedef VEC(struct ctest_entry) ctest_entry_vec;

// LastTest.log, or with a dashboard LastTest_TAG.log. Empty if there is none.
static struct str newest_ctest_log(struct arena *arena, struct str build_folder) {
    struct str folder = arena_format(arena, "%.*s/Testing/Temporary", STR_ARG(build_folder));
    struct str newest = STR("");
    str_vec names = {0};
    struct error missing;
    if (!folder_list(arena, folder.ptr, &names, &missing))
        return newest;
    time_t newest_time = 0;
    VEC_EACH (name, &names) {
        struct str path = arena_format(arena, "%s/%s", folder.ptr, name->ptr);
        struct stat status;
        if ((str_equal(*name, STR("LastTest.log")) || str_starts(*name, STR("LastTest_"))) &&
            stat(path.ptr, &status) == 0 && S_ISREG(status.st_mode) &&
            status.st_mtime >= newest_time) {
            newest = path;
            newest_time = status.st_mtime;
        }
    }
    return newest;
}

// An entry starts "3/9 Test: NAME", "Command: ..." and "Directory: ...", on three lines.
static ctest_entry_vec *read_ctest_log(struct arena *arena, struct str path) {
    ctest_entry_vec *entries = ARENA_NEW(arena, ctest_entry_vec, 1);
    FILE *log = path.len > 0 ? fopen(path.ptr, "re") : NULL;
    struct ctest_entry entry = {0};
    char piece[LINE_BYTES];
    while (log && fgets(piece, sizeof piece, log)) {
        struct str line = str_from(piece), counts;
        str_eat_end(&line, STR("\n"));
        if (entry.name.len > 0 && entry.command.len == 0 && str_eat(&line, STR("Command:"))) {
            entry.command = arena_copy(arena, line);
            continue;
        }
        if (entry.command.len > 0 && str_eat(&line, STR("Directory: "))) {
            entry.folder = path_resolve(arena, arena_copy(arena, line).ptr);
            VEC_PUSH(arena, entries, entry);
        }
        entry = (struct ctest_entry){0};
        if (str_next(&line, ' ', &counts) && str_contains(counts, STR("/")) &&
            str_eat(&line, STR("Test: ")))
            entry.name = arena_copy(arena, line);
    }
    if (log)
        fclose(log);
    return entries;
}

// Tests of one command are told apart by their folders, if at all.
static void match_ctest(struct arena *arena, const ctest_entry_vec *entries, struct str command,
                        struct str working_folder, struct test *test) {
    for (int needs_folder = 1; needs_folder >= 0 && test->cases.count == 0; needs_folder--) {
        VEC_EACH (entry, entries) {
            // A script's process starts with its interpreter.
            if (str_ends(command, entry->command) &&
                (!needs_folder || str_equal(entry->folder, working_folder)))
                test_add_case(arena, test, (struct test_case){.name = entry->name});
        }
    }
}

static struct runner find_ctest(struct arena *arena, const struct process *process,
                                const struct launch *launch, struct arena *logs_arena,
                                struct map *logs) {
    struct runner runner = {.test.told_by = TOLD_BY_CTEST};
    SCOPED(buffer_release) struct buffer command = {0};
    VEC_EACH (word, &launch->ctest_command)
        buffer_format(&command, " \"%s\"", word->ptr);
    const struct str starts[] = {process->working_folder, process->executable};
    for (size_t i = 0; i < COUNT(starts); i++) {
        for (struct str folder = starts[i]; folder.len > 0; folder = path_parent(folder)) {
            struct map_entry *entry = map_entry(logs_arena, logs, folder);
            if (!entry->value)
                entry->value = read_ctest_log(logs_arena, newest_ctest_log(arena, folder));
            match_ctest(arena, entry->value, buffer_str(&command), process->working_folder,
                        &runner.test);
            runner.folder = arena_copy(arena, folder);
            if (runner.test.cases.count > 0)
                return runner;
        }
    }
    return (struct runner){0};
}

// Whether these are the commands of the cram test in that file.
static bool has_commands(const char *path, struct str commands) {
    SCOPED(arena_release) struct arena scratch = {0};
    SCOPED(buffer_release) struct buffer own = {0};
    struct str text;
    struct error unreadable;
    if (!file_read(&scratch, path, SOURCE_MAX_BYTES, &text, &unreadable))
        return false;
    bool is_in_command = false;
    for (struct str line; str_next(&text, '\n', &line);) {
        is_in_command =
            str_eat(&line, STR("  $ ")) ||
            (is_in_command && (str_eat(&line, STR("  > ")) || str_eat(&line, STR("  >"))));
        if (is_in_command)
            buffer_format(&own, "%.*s\n", STR_ARG(line));
    }
    return own.len > 0 && str_equal(str_slice(buffer_str(&own), 0, PROBE_CRAM_MAX_BYTES), commands);
}

// A test is a folder NAME.t that it runs in, or a file NAME.t in the folder that it runs in.
static struct runner find_cram(struct arena *arena, const struct launch *launch) {
    struct runner runner = {.test.told_by = TOLD_BY_CRAM};
    struct str map = launch_variable(launch, "BUILD_PATH_PREFIX_MAP="), folder;
    struct str rest = str_slice(map, str_find_last(map, STR(PROBE_CRAM_ROOT)), map.len);
    struct dune_file file;
    if (!str_eat(&rest, STR(PROBE_CRAM_ROOT)) || !str_next(&rest, ':', &folder) ||
        !dune_locate(arena, arena_format(arena, "%.*s/x", STR_ARG(folder)), &file))
        return (struct runner){0};
    runner.folder = file.folder;
    struct str below = path_parent(file.name), built = arena_copy(arena, path_parent(file.path));
    str_vec names = {0};
    struct error missing;
    if (str_ends(below, STR(".t")))
        test_add_case(arena, &runner.test, (struct test_case){.name = below});
    else if (folder_list(arena, built.ptr, &names, &missing))
        texts_sort(&names);
    VEC_EACH (name, &names) {
        struct str path =
            arena_format(arena, "%.*s%s%s", STR_ARG(below), below.len ? "/" : "", name->ptr);
        if (str_ends(*name, STR(".t")) &&
            has_commands(arena_format(arena, "%s/%s", built.ptr, name->ptr).ptr,
                         launch->cram_commands))
            test_add_case(arena, &runner.test, (struct test_case){.name = path});
    }
    return runner.test.cases.count > 0 ? runner : (struct runner){0};
}

struct runner runner_find(struct arena *arena, const struct process *process,
                          const struct launch *launch, struct arena *logs_arena, struct map *logs) {
    struct runner runner = find_cram(arena, launch);
    if (runner.test.cases.count > 0 || launch->ctest_command.count == 0)
        return runner;
    return find_ctest(arena, process, launch, logs_arena, logs);
}
