// Hangs: while the command runs, takes the stacks of a test that passes its time limit and ends it.
// When racebook is terminated, it does so for every test that still runs.
#pragma once

#include "client/capture/descendants.h"
#include "client/capture/process.h"
#include "client/dump.h"

struct hang {
    struct str stem; // Of the process's files.
    enum dump_cause cause;
    bool is_child; // It was ended only because the test that had started it was.
    int64_t age_ms;
    task_vec members; // The process and its forks.
    dump_stack_vec stacks;
    struct str failure; // Why there are no stacks.
};

struct hang_watch {
    // Set by the caller, who zeroes the rest.
    struct arena *arena;
    struct str folder, root; // As for processes_read.
    int64_t timeout_ms;      // 0 for no limit.

    VEC(struct hang) hangs;
    int64_t next_look_ms;
    bool is_terminated;
    int64_t grace_end_ms; // Until then, terminated tests may end by themselves. 0 afterwards.
};

// All tests are descendants of `ancestor`. Returns the time until it must be called again, or -1.
int64_t hang_watch_check(struct hang_watch *watch, pid_t ancestor);
// Call at SIGTERM, before passing it on. `command` is the ancestor's child, or 0.
void hang_watch_terminate(struct hang_watch *watch, pid_t ancestor, pid_t command);
// Call when the command has ended.
void hang_watch_finish(struct hang_watch *watch);

bool hang_watch_has_timeout(const struct hang_watch *watch);
// Sets each process's `hang`.
void hang_watch_mark(const struct hang_watch *watch, struct processes *processes);
