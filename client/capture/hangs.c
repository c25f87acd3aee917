#include "client/capture/hangs.h"

#include "client/capture/unwind.h"
#include "common/clock.h"

#include <signal.h>

// A CI system that has sent SIGTERM soon sends SIGKILL, and the run has yet to be uploaded.
enum { GRACE_MS = 3000, NS_PER_MS = 1000000 };

static const struct hang *find_hang(const struct hang_watch *watch, const struct process *process) {
    VEC_EACH (hang, &watch->hangs)
        if (str_equal(hang->stem, process->stem))
            return hang;
    return NULL;
}

static bool is_watched(const struct hang_watch *watch, const struct process *process) {
    return process->is_alive && process->role != ROLE_TOOLCHAIN && !find_hang(watch, process);
}

static int64_t started_ms(const struct process *process) {
    return (int64_t)(process->started_ns / NS_PER_MS);
}

// After the round, the same failure is reported.
static struct processes read_processes(const struct hang_watch *watch, struct arena *arena) {
    struct processes processes = {0};
    struct error err;
    return processes_read(arena, watch->folder, watch->root, 0, &processes, &err)
               ? processes
               : (struct processes){0};
}

// Forks keep the record mapped, and in another namespace the record's pid is not ours.
static task_vec find_members(struct arena *arena, const struct process *process,
                             const task_vec *among) {
    struct str record =
        arena_format(arena, "%.*s" PROBE_RECORD, STR_ARG(str_after_last(process->stem, '/')));
    task_vec members = {0};
    VEC_EACH (task, among) {
        bool is_mapped = false;
        if (task_maps_file(task->id, record, &is_mapped) ? is_mapped
                                                         : task->id == process->record.pid)
            VEC_PUSH(arena, &members, *task);
    }
    return members;
}

// Its members are stopped.
static void add_hang(struct hang_watch *watch, const struct process *process, struct hang hang) {
    hang.stem = arena_copy(watch->arena, process->stem);
    hang.age_ms = monotonic_ms() - started_ms(process);
    bool has_stacks = false;
    struct error err;
    error_fill(&err, ERR_NOT_FOUND, "its process is not among the command's");
    VEC_EACH (member, &hang.members) {
        bool is_fork = member->id != process->record.pid &&
                       (member != hang.members.items || process->record.stage > STAGE_RUNNING);
        has_stacks |= unwind_process(watch->arena, member->id, is_fork, &hang.stacks, &err);
    }
    if (!has_stacks) {
        hang.stacks.count = 0;
        hang.failure = arena_copy(watch->arena, str_from(err.text));
    }
    VEC_PUSH(watch->arena, &watch->hangs, hang);
}

// Of each test that is among the stopped processes.
static void add_hangs(struct hang_watch *watch, const task_vec *stopped, struct hang model) {
    SCOPED(arena_release) struct arena scratch = {0};
    struct processes processes = read_processes(watch, &scratch);
    VEC_EACH (process, &processes.all) {
        if (!is_watched(watch, process))
            continue;
        model.members = find_members(watch->arena, process, stopped);
        if (model.members.count > 0)
            add_hang(watch, process, model);
    }
}

static void end_overdue(struct hang_watch *watch, const struct process *process, pid_t ancestor) {
    SCOPED(arena_release) struct arena scratch = {0};
    task_vec descendants = descendants_of(&scratch, ancestor);
    task_vec members = find_members(watch->arena, process, &descendants);
    task_vec stopped = descendants_stop(&scratch, &members);
    add_hang(watch, process, (struct hang){.cause = DUMP_TIMEOUT, .members = members});
    add_hangs(watch, &stopped, (struct hang){.cause = DUMP_TIMEOUT, .is_child = true});
    tasks_signal(&stopped, SIGKILL);
}

// A test that starts later cannot be due before a whole timeout has passed, so nothing polls.
static void look_for_overdue(struct hang_watch *watch, pid_t ancestor) {
    SCOPED(arena_release) struct arena scratch = {0};
    int64_t now_ms = monotonic_ms();
    struct processes processes = read_processes(watch, &scratch);
    const struct process *oldest = NULL;
    VEC_EACH (process, &processes.all)
        if (is_watched(watch, process) && (!oldest || process->started_ns < oldest->started_ns))
            oldest = process;
    watch->next_look_ms = (oldest ? started_ms(oldest) : now_ms) + watch->timeout_ms;
    if (oldest && watch->next_look_ms <= now_ms)
        end_overdue(watch, oldest, ancestor);
}

void hang_watch_finish(struct hang_watch *watch) {
    SCOPED(arena_release) struct arena scratch = {0};
    VEC_EACH (hang, &watch->hangs) {
        if (hang->cause != DUMP_TERMINATION)
            continue;
        task_vec stopped = descendants_stop(&scratch, &hang->members);
        tasks_signal(&stopped, SIGKILL);
    }
    watch->grace_end_ms = 0;
}

int64_t hang_watch_check(struct hang_watch *watch, pid_t ancestor) {
    if (watch->grace_end_ms > 0 && monotonic_ms() >= watch->grace_end_ms)
        hang_watch_finish(watch);
    if (watch->timeout_ms > 0 && monotonic_ms() >= watch->next_look_ms)
        look_for_overdue(watch, ancestor);
    int64_t next_ms = watch->timeout_ms > 0 ? watch->next_look_ms : INT64_MAX;
    if (watch->grace_end_ms > 0 && watch->grace_end_ms < next_ms)
        next_ms = watch->grace_end_ms;
    int64_t left_ms = next_ms - monotonic_ms();
    return next_ms == INT64_MAX ? -1 : left_ms > 0 ? left_ms : 0;
}

void hang_watch_terminate(struct hang_watch *watch, pid_t ancestor, pid_t command) {
    if (watch->is_terminated)
        return;
    watch->is_terminated = true;
    // At once: if the whole group had the signal, a runner such as dune is about to kill its tests.
    if (command > 0)
        kill(command, SIGSTOP);
    SCOPED(arena_release) struct arena scratch = {0};
    task_vec descendants = descendants_of(&scratch, ancestor);
    task_vec stopped = descendants_stop(&scratch, &descendants);
    add_hangs(watch, &stopped, (struct hang){.cause = DUMP_TERMINATION});
    tasks_signal(&stopped, SIGCONT);
    if (command > 0)
        kill(command, SIGCONT);
    watch->grace_end_ms = monotonic_ms() + GRACE_MS;
}

bool hang_watch_has_timeout(const struct hang_watch *watch) {
    VEC_EACH (hang, &watch->hangs)
        if (hang->cause == DUMP_TIMEOUT)
            return true;
    return false;
}

void hang_watch_mark(const struct hang_watch *watch, struct processes *processes) {
    VEC_EACH (process, &processes->all)
        process->hang = find_hang(watch, process);
}
