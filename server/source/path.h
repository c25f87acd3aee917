// What a path alone tells about a file.
#pragma once

#include "common/arena.h"

// A compiler's path without dune's build folder or leading dots.
struct str path_without_build_folder(struct str path);
// The OCaml module that a file is: "Cache".
struct str path_module(struct arena *arena, struct str path);
// As dune names what a preprocessor made of lib/cache.ml: lib/cache.pp.ml.
bool path_is_preprocessed(struct str path);
// Under a package manager's or the system's folders.
bool path_is_installed(struct str path);
// In a folder that projects keep other people's code in.
bool path_looks_vendored(struct str path);
