// Questions to git. Starting several before finishing any lets them run side by side.
#pragma once

#include "common/arena.h"

#include <sys/types.h>

struct git_job {
    pid_t pid; // -1 if git could not be started.
    int output_fd;
};

#define GIT_ARGS(...) ((const char *const[]){__VA_ARGS__, NULL})

struct git_job git_start(const char *folder, const char *const arguments[]);
// True if git exited with 0. `*output` holds what it printed either way, followed by a NUL.
bool git_finish(struct arena *arena, struct git_job job, struct str *output);
bool git_run(struct arena *arena, const char *folder, const char *const arguments[],
             struct str *output);

// The full name of the commit that `revision` means; empty if there is none.
struct str git_resolve(struct arena *arena, const char *folder, struct str revision);
