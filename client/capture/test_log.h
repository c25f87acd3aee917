// Puts a line before the reports of a captured log, which names their test (common/test.h).
#pragma once

#include "client/capture/capture.h"
#include "client/capture/inline_test.h"
#include "client/capture/test_command.h"

// The logs of one process.
struct test_logs {
    struct capture *capture;
    struct events *events;
    struct test_origin origin;
    struct inline_sources sources; // It has no root unless the program runs inline tests.
};

// It lives in `arena`. Also tells the capture which cases ran, if that wants to know.
struct test_logs test_logs_open(struct arena *arena, struct capture *capture,
                                const struct process *process);
// Rewrites one of the logs, and tells the capture of its tests. On a failure the log stays as it
// is.
void test_logs_mark(struct test_logs *logs, struct str path);
