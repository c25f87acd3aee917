#include "client/capture/capture.h"

#include "client/capture/collect.h"
#include "client/capture/command.h"
#include "client/capture/descriptors.h"
#include "client/capture/dune_rerun.h"
#include "client/capture/environment.h"
#include "client/capture/folder.h"
#include "client/capture/hangs.h"
#include "client/capture/paths.h"
#include "client/capture/recovery.h"
#include "common/file.h"
#include "common/path.h"

#include <string.h>
#include <unistd.h>

// On top of the command's own wait for what it leaves running. A program that exits may give its
// threads a second.
enum { TEST_WAIT_MS = 3000 };

struct diagnosis capture_diagnosis(const struct capture *capture) {
    struct run *run = capture->run;
    return (struct diagnosis){
        .arena = capture->arena, .problems = &run->problems, .warnings = &run->warnings};
}

static void examine(struct capture *capture, const struct capture_folder *folder,
                    const struct dune_rerun *rerun, const struct hang_watch *hangs,
                    const struct command_result *result, struct round *round) {
    struct run *run = capture->run;
    struct diagnosis diagnosis = capture_diagnosis(capture);
    SCOPED(arena_release) struct arena scratch = {0};
    struct processes processes = {0};
    struct error err;
    if (result->start_errno != 0)
        diagnosis_problem(&diagnosis, "Could not start %s: %s.", run->command[0],
                          strerror(result->start_errno));
    if (!capture_folder_is_intact(folder))
        diagnosis_problem(&diagnosis,
                          "The command removed racebook's folder in %.*s, and any reports with it."
                          "\nGive racebook a TMPDIR that the command does not clean.",
                          STR_ARG(path_parent(folder->outer)));
    else if (!processes_read(&scratch, folder->path, hangs->root,
                             result->is_interrupted ? 0 : TEST_WAIT_MS, &processes, &err))
        diagnosis_problem(&diagnosis, "Reports may be lost: %s", err.text);
    hang_watch_mark(hangs, &processes);
    diagnosis.timeout_ms = capture->timeout_ms;
    diagnosis.memory_kill_count = result->memory_kill_count;
    collect(capture, folder->path, &processes, &diagnosis, round);
    if (rerun)
        dune_rerun_check(rerun, &processes, &diagnosis, &capture->dune_folders);
    round->has_tests = diagnose_round(&diagnosis, &processes, result->status);
    round->has_problems = diagnosis.problem_count > 0;
    if (!result->is_interrupted)
        diagnose_provoking(&diagnosis, &processes, result->status);
    if (result->has_leftovers && !round->has_problems)
        diagnosis_warning(&diagnosis,
                          "The command left processes running. Tests that they start "
                          "from now on are not part of this run.");
}

// Of `command`, the caller sets the arguments and the descriptors.
static bool run_held(struct capture *capture, struct command_launch command,
                     const struct dune_rerun *rerun, const struct held_signals *signals,
                     struct round *round, struct error *err) {
    SCOPED(arena_release) struct arena scratch = {0};
    struct run *run = capture->run;
    struct str binaries = collect_binaries_folder(&scratch, run);
    struct capture_folder folder;
    if (!folder_create(binaries.ptr, 0700, err) ||
        !capture_folder_create(&scratch, binaries, &folder, err))
        return false;
    recovery_mark(&scratch, run->folder, &folder);
    struct hang_watch hangs = {
        .arena = &scratch,
        .folder = folder.path,
        .root = path_resolve(&scratch, capture->root.len > 0 ? capture->root.ptr : "."),
        .timeout_ms = capture->timeout_ms,
    };
    command.environment = environment_for_capture(&scratch, environ, folder.path);
    command.hangs = &hangs;
    struct command_result result = {0};
    bool ok = (!capture->leaves_timing || capture_folder_forbid_provoking(&folder, err)) &&
              command_execute(&command, signals, &result, err);
    if (ok) {
        run->rounds++;
        if (run->exit_status == 0)
            run->exit_status = result.status;
        round->status = result.status;
        round->is_interrupted = result.is_interrupted;
        examine(capture, &folder, rerun, &hangs, &result, round);
    }
    recovery_unmark(&scratch, run->folder);
    // What still runs has the probe in its LD_PRELOAD, and the loader would miss it aloud.
    if (!result.has_leftovers)
        capture_folder_remove(&folder);
    return ok;
}

bool capture_round(struct capture *capture, struct round *round, struct error *err) {
    *round = (struct round){.first_log = capture->run->logs.count};
    capture->tests.cases = capture->tests.ctest_logs = (struct map){0};
    dune_find_folders(capture->arena, capture->run->command, &capture->dune_folders);
    descriptors_pass_only(&capture->passed_fds);
    SCOPED(arena_release) struct arena scratch = {0};
    struct dune_rerun rerun = dune_rerun_prepare(&scratch, capture->run->command,
                                                 &capture->dune_folders, capture->is_fresh);
    struct held_signals signals;
    signals_hold(&signals);
    struct command_launch command = {.arguments = capture->run->command,
                                     .stdout_fd = capture->stdout_fd,
                                     .stderr_fd = capture->stderr_fd};
    bool ok = run_held(capture, command, &rerun, &signals, round, err);
    round->is_interrupted |= signals_release(&signals);
    return ok;
}

bool capture_more(struct capture *capture, char **command, int output_fd, struct round *round,
                  struct error *err) {
    struct run *run = capture->run;
    *round = (struct round){.first_log = run->logs.count};
    uint32_t rounds = run->rounds--;
    int exit_status = run->exit_status;
    descriptors_pass_only(&capture->passed_fds);
    struct held_signals signals;
    signals_hold(&signals);
    struct command_launch launch = {
        .arguments = command, .stdout_fd = output_fd, .stderr_fd = output_fd};
    bool ok = run_held(capture, launch, NULL, &signals, round, err);
    round->is_interrupted |= signals_release(&signals);
    run->rounds = rounds;
    run->exit_status = exit_status;
    return ok;
}

bool capture_has_run(const struct capture *capture, struct str name, uint32_t number) {
    MAP_EACH (entry, &capture->programs) {
        const struct captured_program *program = entry->value;
        if (program->last_round >= number && str_equal(program->program.name, name))
            return true;
    }
    return false;
}
