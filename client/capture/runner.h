// The test runner that started a program, where that gives the test its name: ctest, or dune's
// cram.
#pragma once

#include "client/capture/events.h"

struct runner {
    struct test test;  // Without a case if there is no such runner.
    struct str folder; // Its build folder, absolute.
};

// `logs` keeps ctest's logs for the other programs of a round. It lives in `logs_arena`.
struct runner runner_find(struct arena *arena, const struct process *process,
                          const struct launch *launch, struct arena *logs_arena, struct map *logs);
