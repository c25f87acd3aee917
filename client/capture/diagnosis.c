#include "client/capture/diagnosis.h"

#include "client/capture/hangs.h"
#include "common/buffer.h"
#include "common/clock.h"
#include "common/tsan_fatal.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { TEXTS_MAX = 20, TEXT_MAX_BYTES = 2048, NAMES_SHOWN = 3 };

#define IF_INTENDED "If that is intended, set " PROBE_MAY_DIE_VARIABLE "=1 for that test."

__attribute__((format(printf, 3, 0))) static void add_text(struct arena *arena, str_vec *texts,
                                                           const char *format, va_list arguments) {
    char text[TEXT_MAX_BYTES];
    vsnprintf(text, sizeof text, format, arguments);
    if (texts->count < TEXTS_MAX)
        texts_add_once(arena, texts, str_trim(str_from(text)));
}

void diagnosis_problem(struct diagnosis *diagnosis, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_text(diagnosis->arena, diagnosis->problems, format, arguments);
    va_end(arguments);
    diagnosis->problem_count++;
}

void diagnosis_warning(struct diagnosis *diagnosis, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_text(diagnosis->arena, diagnosis->warnings, format, arguments);
    va_end(arguments);
}

// TSan starts a program again by itself, to set a limit on the stack or to turn off ASLR.
static bool was_restarted(const struct processes *processes, const struct process *process) {
    VEC_EACH (other, &processes->all)
        if (other->record.pid == process->record.pid && other->started_ns > process->started_ns)
            return true;
    return false;
}

static void diagnose_start(struct diagnosis *diagnosis, const struct process *process) {
    SCOPED(arena_release) struct arena scratch = {0};
    struct log_scan scan = {0};
    struct error unreadable;
    if (process->start_log.len == 0 ||
        !log_scan(&scratch, process->start_log.ptr, &scan, &unreadable) || scan.failure.len == 0)
        scan.failure = STR("any reason is on the standard error of that test");
    diagnosis_problem(diagnosis, "ThreadSanitizer could not start in %s: %s\n%s",
                      process->program.name.ptr, scan.failure.ptr,
                      fatal_cause_of(scan.failure)->cure);
}

// The test that started the process, and has seen how it ended.
static const struct process *find_parent_test(const struct processes *processes,
                                              const struct process *process) {
    VEC_EACH (other, &processes->all)
        if (other->record.pid == process->record.parent_pid && other->role == ROLE_TEST)
            return other;
    return NULL;
}

static bool is_crash(int signal) {
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL ||
           signal == SIGABRT || signal == SIGTRAP;
}

static bool has_finished(const struct process *process) {
    return process->record.stage > STAGE_RUNNING && process->record.signal == 0 && !process->hang;
}

bool diagnosis_has_crashed(const struct processes *processes, const struct process *process) {
    const struct probe_record *record = &process->record;
    if (!is_crash(record->signal) || record->may_die || record->has_tsan_died)
        return false;
    // A program that runs itself again and looks at how that ends is a death test.
    const struct process *parent = find_parent_test(processes, process);
    return !parent || !str_equal(parent->executable, process->executable);
}

static bool was_killed(const struct process *process) {
    return process->record.stage == STAGE_RUNNING && process->record.signal == 0 &&
           !process->is_alive && !process->hang;
}

// The kernel tells only how many processes it has killed, and not which.
static const char *why_killed(const struct diagnosis *diagnosis,
                              const struct processes *processes) {
    if (diagnosis->memory_kill_count == 0)
        return "";
    uint64_t killed_count = 0;
    VEC_EACH (process, &processes->all)
        killed_count += was_killed(process);
    return diagnosis->memory_kill_count >= killed_count
               ? " for lack of memory"
               : ", as were others, some of them for lack of memory";
}

static void diagnose_early_end(struct diagnosis *diagnosis, const struct processes *processes,
                               const struct process *process) {
    const char *name = process->program.name.ptr;
    int signal = process->record.signal;
    if (diagnosis_has_crashed(processes, process))
        diagnosis_problem(diagnosis, "%s crashed: %s (signal %d).\n" IF_INTENDED, name,
                          strsignal(signal), signal);
    else if (signal != 0)
        diagnosis_warning(diagnosis, "%s was ended by signal %d (%s), so it may hide races.", name,
                          signal, strsignal(signal));
    else if (diagnosis->memory_kill_count == 0 && find_parent_test(processes, process))
        diagnosis_warning(diagnosis, "%s was killed before it finished, so it may hide races.",
                          name);
    else
        diagnosis_problem(diagnosis, "%s died before it finished: it was killed%s.\n" IF_INTENDED,
                          name, why_killed(diagnosis, processes));
}

static void diagnose_hang(struct diagnosis *diagnosis, const struct process *process) {
    const struct hang *hang = process->hang;
    const char *name = process->program.name.ptr;
    if (hang->cause == DUMP_TERMINATION)
        diagnosis_problem(diagnosis, "%s had run for %.1f s when racebook got SIGTERM.", name,
                          (double)hang->age_ms / MS_PER_S);
    else if (!hang->is_child)
        diagnosis_problem(diagnosis, "%s timed out: it had not finished after %g s%s.", name,
                          (double)diagnosis->timeout_ms / MS_PER_S,
                          hang->members.count > 0 ? ", and was ended" : "");
    if (hang->failure.len > 0)
        diagnosis_warning(diagnosis, "The stacks of %s could not be taken: %s.", name,
                          hang->failure.ptr);
}

void diagnose_process(struct diagnosis *diagnosis, const struct processes *processes,
                      const struct process *process, struct str failure) {
    const struct probe_record *record = &process->record;
    const char *name = process->program.name.ptr;
    if (process->hang) {
        diagnose_hang(diagnosis, process);
    } else if (record->stage == 0 || process->executable.len == 0) {
        diagnosis_problem(diagnosis, "A program could not record its start. Is the disk full?");
    } else if (record->stage == STAGE_STARTING && !process->is_alive) {
        if (!was_restarted(processes, process))
            diagnose_start(diagnosis, process);
    } else if (process->role == ROLE_TOOLCHAIN) {
        return;
    } else if (record->has_tsan_died) {
        diagnosis_problem(diagnosis, "ThreadSanitizer died in %s: %s\n%s", name,
                          failure.len > 0 ? failure.ptr : "it could not write why",
                          fatal_cause_of(failure)->cure);
    } else if (process->is_alive) {
        diagnosis_problem(diagnosis,
                          "%s was still running after the command had ended, so its reports may be "
                          "missing.\nMake the command wait for it, or stop it.",
                          name);
    } else if (!record->may_die && !has_finished(process)) {
        diagnose_early_end(diagnosis, processes, process);
    } else if (!record->may_die && is_crash(record->fork_signal)) {
        diagnosis_warning(diagnosis, "A fork of %s crashed: %s (signal %d).", name,
                          strsignal(record->fork_signal), record->fork_signal);
    }
}

void diagnose_log(struct diagnosis *diagnosis, const struct process *process, struct str log,
                  const struct log_scan *scan) {
    // A fork states its parent's reports along with its own.
    bool must_state_count = process_owns_log(process, log) && scan->report_count > 0 &&
                            process->record.stage == STAGE_EXITED && has_finished(process) &&
                            !process->is_alive && !process->record.has_tsan_died;
    bool is_short = scan->stated_count == 0 || scan->stated_count > scan->report_count;
    if (scan->bytes == 0 || (must_state_count && is_short))
        diagnosis_problem(diagnosis,
                          "Reports of %s may be lost: its log stops short. The test closed the "
                          "log's descriptor, or the disk is full.",
                          process->program.name.ptr);
}

void diagnose_provoking(struct diagnosis *diagnosis, const struct processes *processes,
                        int status) {
    VEC_EACH (process, &processes->all) {
        const struct probe_record *record = &process->record;
        if (record->has_delayed && !process->hang &&
            (status != 0 || !(has_finished(process) || record->may_die))) {
            diagnosis_warning(diagnosis,
                              "A test failed while racebook delayed threads to provoke races. If "
                              "it depends on timing, set " PROBE_PROVOKE_VARIABLE
                              "=0 for that test, or use --no-provoke.");
            return;
        }
    }
}

static void diagnose_no_test(struct diagnosis *diagnosis, const struct processes *processes) {
    SCOPED(arena_release) struct arena scratch = {0};
    SCOPED(buffer_release) struct buffer listed = {0};
    str_vec names = {0};
    VEC_EACH (process, &processes->all)
        texts_add_once(&scratch, &names, process->program.name);
    for (size_t i = 0; i < names.count && i < NAMES_SHOWN; i++)
        buffer_format(&listed, "%s%s", i > 0 ? ", " : "", names.items[i].ptr);
    if (names.count == 0)
        diagnosis_problem(diagnosis,
                          "No instrumented test ran: no program was built with ThreadSanitizer.\n"
                          "OCaml needs a switch with ocaml-option-tsan and native code, not "
                          "bytecode; C needs -fsanitize=thread. "
                          "`racebook doctor` checks the set-up.");
    else
        diagnosis_problem(
            diagnosis,
            "No instrumented test ran, only build tools or OCaml that is not "
            "instrumented (%s%s).\n"
            "Build the tests as native code, not bytecode, on a switch with "
            "ocaml-option-tsan. If dune skipped tests that passed before, use --fresh.",
            listed.ptr, names.count > NAMES_SHOWN ? ", ..." : "");
}

// Only the compiler's own output tells a compile error from a failed test without TSan.
static void diagnose_failed_build(struct diagnosis *diagnosis, const struct processes *processes,
                                  int status) {
    bool has_tsan_toolchain = false;
    VEC_EACH (process, &processes->all)
        has_tsan_toolchain |= process->role == ROLE_TOOLCHAIN;
    diagnosis_problem(diagnosis,
                      "The command failed with status %d before any instrumented test ran.\n"
                      "Mend the compile error, or other failure, that it has printed. %s",
                      status,
                      has_tsan_toolchain ? ""
                                         : "If tests did run, they lack ThreadSanitizer: "
                                           "`racebook doctor` checks the set-up.");
}

bool diagnose_round(struct diagnosis *diagnosis, const struct processes *processes, int status) {
    bool has_started = processes->stray_logs.count > 0, has_ended = has_started;
    VEC_EACH (process, &processes->all) {
        if (process->role != ROLE_TEST || process->record.stage < STAGE_RUNNING)
            continue;
        has_started = true;
        has_ended |= has_finished(process) || process->record.may_die;
    }
    if (diagnosis->problem_count > 0)
        return has_started;
    if (!has_started && status != 0)
        diagnose_failed_build(diagnosis, processes, status);
    else if (!has_started)
        diagnose_no_test(diagnosis, processes);
    else if (!has_ended)
        diagnosis_problem(diagnosis, "No instrumented test ran to its end.\n" IF_INTENDED);
    return has_started;
}
