#include "client/capture/dune_rerun.h"

#include "client/capture/dune_forget.h"
#include "client/capture/dune_results.h"

#include <stdlib.h>
#include <time.h>

struct dune_rerun dune_rerun_prepare(struct arena *arena, char *const *command,
                                     const str_vec *folders, bool is_fresh) {
    struct dune_rerun rerun = {.command = dune_command_read(command)};
    VEC_EACH (path, folders) {
        struct prepared_folder folder = {.path = *path};
        struct error err;
        if (!dune_is_build_folder(*path))
            continue;
        if (!dune_forget(arena, &rerun.command, *path, is_fresh, &folder.rebuild_reason, &err)) {
            folder.failure = arena_copy(arena, str_from(err.text));
            folder.is_locked = err.kind == ERR_BUSY;
        }
        VEC_PUSH(arena, &rerun.folders, folder);
    }
    // The clock by which files get their times.
    clock_gettime(CLOCK_REALTIME_COARSE, &rerun.started);
    return rerun;
}

static bool is_command_a_test(const struct dune_command *command,
                              const struct processes *processes) {
    struct str name = str_after_last(str_from(command->words[command->launcher_count]), '/');
    VEC_EACH (process, &processes->all)
        if (process->role == ROLE_TEST && str_equal(str_after_last(process->executable, '/'), name))
            return true;
    return false;
}

// That no test ran from a folder is no proof by itself: dune may have skipped them all.
static bool is_unused(const struct dune_command *command, struct str folder, const str_vec *used) {
    struct str named = str_after_last(str_from(getenv("DUNE_BUILD_DIR")), '/');
    bool is_replaced = named.len > 0 && !str_equal(named, STR(DUNE_BUILD_NAME)) &&
                       str_ends(folder, STR("/" DUNE_BUILD_NAME));
    return used->count > 0 && !texts_contain(used, folder) && (command->is_dune || is_replaced);
}

static bool is_prepared(const struct dune_rerun *rerun, struct str path) {
    VEC_EACH (folder, &rerun->folders)
        if (str_equal(folder->path, path))
            return true;
    return false;
}

static void diagnose_folders(const struct dune_rerun *rerun, const str_vec *used,
                             struct diagnosis *diagnosis) {
    VEC_EACH (folder, &rerun->folders) {
        if (folder->failure.len > 0 && !is_unused(&rerun->command, folder->path, used))
            diagnosis_problem(diagnosis,
                              "dune may have skipped tests, as it could not be made to forget "
                              "their old results in %s: %s.\n%s, or give this run a build folder "
                              "of its own with DUNE_BUILD_DIR.",
                              folder->path.ptr, folder->failure.ptr,
                              folder->is_locked ? "Stop that dune" : "Mend that");
        else if (folder->rebuild_reason.len > 0 && texts_contain(used, folder->path))
            diagnosis_warning(diagnosis,
                              "To run the tests again, dune had to rebuild all of %s: %s",
                              folder->path.ptr, folder->rebuild_reason.ptr);
    }
    VEC_EACH (path, used)
        if (!is_prepared(rerun, *path) && dune_results_were_reused(*path, rerun->started))
            diagnosis_problem(diagnosis,
                              "dune may have skipped tests: racebook did not know of %s before the "
                              "command ran, and it holds old results.\nRun again, now that it is "
                              "known; in CI, set DUNE_BUILD_DIR to that path.",
                              path->ptr);
}

void dune_rerun_check(const struct dune_rerun *rerun, const struct processes *processes,
                      struct diagnosis *diagnosis, str_vec *folders) {
    SCOPED(arena_release) struct arena scratch = {0};
    str_vec used = {0};
    VEC_EACH (process, &processes->all) {
        struct dune_file built;
        if (process->role != ROLE_TEST)
            continue;
        if (dune_locate(&scratch, process->executable, &built))
            texts_add_once(&scratch, &used, built.folder);
        dune_results_note(process->output);
    }
    if (!is_command_a_test(&rerun->command, processes))
        diagnose_folders(rerun, &used, diagnosis);
    VEC_EACH (path, &used)
        texts_add_once(diagnosis->arena, folders, *path);
}
