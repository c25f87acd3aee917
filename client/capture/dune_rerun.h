// Makes dune run its tests again. Under racebook a racy test passes, and dune remembers that.
#pragma once

#include "client/capture/diagnosis.h"
#include "client/capture/dune.h"

#include <time.h>

// A build folder, as it was prepared for a round.
struct prepared_folder {
    struct str path;
    struct str failure;        // Why dune still remembers its tests, or empty.
    bool is_locked;            // That is the failure.
    struct str rebuild_reason; // Why dune had to forget all that it has built, or empty.
};

struct dune_rerun {
    struct dune_command command;
    VEC(struct prepared_folder) folders;
    struct timespec started; // The time of day.
};

// Makes dune forget which tests passed in `folders`, and with `is_fresh` all that it has built.
struct dune_rerun dune_rerun_prepare(struct arena *arena, char *const *command,
                                     const str_vec *folders, bool is_fresh);
// After the round: adds a problem if dune may have skipped tests. For the next round it notes the
// tests' outputs, and adds their build folders to `folders` in the diagnosis's arena.
void dune_rerun_check(const struct dune_rerun *rerun, const struct processes *processes,
                      struct diagnosis *diagnosis, str_vec *folders);
