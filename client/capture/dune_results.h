// The files in a build folder that stand for a test's result. While dune knows one, it does not run
// that test again.
#pragma once

#include "common/arena.h"

#include <time.h>

// Their paths, each followed by a NUL. One may be a folder of them. Links are not followed.
str_vec dune_results_list(struct arena *arena, struct str folder);
// Whether dune has run since `start`, a time of day, and left a test's result from before it.
bool dune_results_were_reused(struct str folder, struct timespec start);

// Notes, in its build folder, a file that a test has written, so that it is listed.
void dune_results_note(struct str path);
// A test that runs again is noted again.
void dune_results_drop_notes(struct str folder);
