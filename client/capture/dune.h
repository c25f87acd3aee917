// dune's build folders, and the commands that use them.
#pragma once

#include "common/arena.h"

#define DUNE_BUILD_NAME "_build"
// In a build folder: dune's records of the rules that it has run, the file that a running dune
// locks, and a file for each action that has no target of its own.
#define DUNE_RECORDS ".db"
#define DUNE_LOCK ".lock"
#define DUNE_ACTIONS ".actions"

struct dune_command {
    char *const *words;    // Up to a NULL.
    size_t launcher_count; // The first words, if they are `opam exec --` or `setarch -R`.
    bool is_dune;          // The program that follows them is dune itself.
};

// A file in a build folder, or in a sandbox there. Each text is followed by a NUL.
struct dune_file {
    struct str folder; // The build folder.
    struct str name;   // Below the build context: test/run_tests.exe.
    struct str path;   // Where it is outside the sandbox.
};

bool dune_is_build_folder(struct str folder);
// What the folder's records call their format, such as INCREMENTAL-DBv6. Empty if they do not.
struct str dune_records_format(struct arena *arena, struct str folder);
// `path` is absolute and need not exist any more. False if it is in no build folder.
bool dune_locate(struct arena *arena, struct str path, struct dune_file *file);

struct dune_command dune_command_read(char *const *words);
// Adds the build folders that `command` may use: those that it or DUNE_BUILD_DIR names, and those
// above and shortly below the working folder.
void dune_find_folders(struct arena *arena, char *const *command, str_vec *folders);
