// Runs a command as if racebook were not there: same input, terminal, process group and signals.
#pragma once

#include "common/error.h"

#include <signal.h>
#include <stdint.h>

// While signals are held, those that would end racebook wait, to be passed to the command.
struct held_signals {
    sigset_t held, mask_before;
    struct sigaction child_action_before;
};

void signals_hold(struct held_signals *signals);
// Returns whether a request to stop was waiting, which it drops.
bool signals_release(const struct held_signals *signals);

struct command_launch {
    char *const *arguments, *const *environment; // Each up to a NULL.
    int stdout_fd, stderr_fd;                    // What the command gets as these two.
    struct hang_watch *hangs;                    // May be NULL.
};

struct command_result {
    int status;          // As a shell gives it.
    int start_errno;     // Why it could not start, or 0.
    pid_t pid;           // While it runs; else 0.
    bool is_interrupted; // racebook was asked to stop.
    bool has_leftovers;  // Processes that it started were still running a short while after it.
    uint64_t memory_kill_count; // Processes that the kernel killed meanwhile, for lack of memory.
};

// Waits for the command, and briefly for what it leaves running.
MUST_USE bool command_execute(const struct command_launch *command,
                              const struct held_signals *signals, struct command_result *result,
                              struct error *err);
