// dune's build folders. dune takes a racy test for one that passed, and does not run it again.
#pragma once

#include "common/arena.h"

// A file in a build folder, or in a sandbox there. Each text is followed by a NUL.
struct dune_file {
    struct str folder; // The build folder.
    struct str name;   // Below the build context: test/run_tests.exe.
    struct str path;   // Where it is outside the sandbox.
};

// `path` is absolute and need not exist any more. False if it is in no build folder.
bool dune_locate(struct arena *arena, struct str path, struct dune_file *file);

// Adds the build folders that `command` may use: those that it or DUNE_BUILD_DIR names, and those
// above and shortly below the working folder.
void dune_find_folders(struct arena *arena, char *const *command, str_vec *folders);

// Notes, in its build folder, a file that a test has written. While it is there, dune does not run
// that test again.
void dune_note_output(struct str path);
// Makes dune forget which tests passed, and with `is_fresh` all that it has built. A folder that a
// running dune has locked is left alone.
void dune_forget(const str_vec *folders, bool is_fresh);
