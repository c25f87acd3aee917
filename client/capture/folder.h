// The capture folder: where the probe lies and the tests' processes write. One serves one round.
// client/probe/protocol.h says what it holds.
#pragma once

#include "common/arena.h"
#include "common/error.h"

// Of the outer folder's name. The dot hides it from dune, should it be within the project.
#define CAPTURE_FOLDER_PREFIX ".racebook-"

struct capture_folder {
    struct str path;
    struct str outer; // Holds nothing but `path`.
};

// Takes the first of the usual temporary folders, and then `keep`, from which a library can be
// preloaded. `keep` is an existing folder that receives the links to binaries.
MUST_USE bool capture_folder_create(struct arena *arena, struct str keep,
                                    struct capture_folder *folder, struct error *err);
MUST_USE bool capture_folder_forbid_provoking(const struct capture_folder *folder,
                                              struct error *err);
// False if the command has removed the probe, and so perhaps logs.
bool capture_folder_is_intact(const struct capture_folder *folder);
void capture_folder_remove(const struct capture_folder *folder);
