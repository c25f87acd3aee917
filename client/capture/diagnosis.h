// Why a round proves nothing, or less than it seems to: each cause in words, with its fix.
#pragma once

#include "client/capture/log_scan.h"
#include "client/capture/process.h"

// Each text is added once, and only so many of them.
struct diagnosis {
    struct arena *arena;
    str_vec *problems, *warnings;
    size_t problem_count; // Repeated ones too.
    // Of the round that is looked at.
    int64_t timeout_ms;
    uint64_t memory_kill_count;
};

PRINTF(2) void diagnosis_problem(struct diagnosis *diagnosis, const char *format, ...);
PRINTF(2) void diagnosis_warning(struct diagnosis *diagnosis, const char *format, ...);

// Looks at how the process started and ended. `failure` is from its logs.
void diagnose_process(struct diagnosis *diagnosis, const struct processes *processes,
                      const struct process *process, struct str failure);
// Whether it crashed, and was not meant to.
bool diagnosis_has_crashed(const struct processes *processes, const struct process *process);
// Looks for reports that did not reach the log.
void diagnose_log(struct diagnosis *diagnosis, const struct process *process, struct str log,
                  const struct log_scan *scan);
// Names the way to turn provoking off, if a test may have failed because of it.
void diagnose_provoking(struct diagnosis *diagnosis, const struct processes *processes, int status);
// Makes it a problem if no test ran to its end. Returns whether any test started. `status` is the
// command's.
bool diagnose_round(struct diagnosis *diagnosis, const struct processes *processes, int status);
