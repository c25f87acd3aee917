// What the probe noted of one test program: how it was started, and which case ran when.
#pragma once

#include "client/capture/process.h"
#include "common/map.h"
#include "common/test.h"

// Each text is followed by a NUL.
struct launch {
    struct str input;
    str_vec arguments; // The program's own name first.
    str_vec variables; // NAME=VALUE, or only the name.
    str_vec ctest_command;
    struct str cram_commands;
};

// The test that ran from a place in a process's log on.
struct period {
    uint64_t log_bytes;
    struct test *test;
};

typedef VEC(struct period) period_vec;

struct events {
    struct launch launch; // It has no arguments if the events are lost.
    struct map timelines; // Of period_vec, by the pid of the process or of a fork.
    size_t suite_count;   // Alcotest's.
};

// All of it lives in `arena`. Events that are lost or damaged tell no case.
struct events events_read(struct arena *arena, const struct process *process);
// The periods of one of the process's logs, in order. NULL if they are not known.
const period_vec *events_of_log(const struct events *events, const struct process *process,
                                struct str log);
// The variable's value; empty if the launch lacks it. `assignment` is its name and "=".
struct str launch_variable(const struct launch *launch, const char *assignment);
