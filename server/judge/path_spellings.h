// One file under several paths, as builds in different folders and Bazel's sandbox give it.
#pragma once

#include "server/judge/attribution.h"

// The checkout's header that Bazel shows as .../PACKAGE/_virtual_includes/TARGET/...; else NULL.
const struct tree_file *virtual_include_resolve(const struct tree *tree, struct str compiled_path);

// For a log without a checkout. Where one of a function's paths is the end of another, the
// project's frames all get the longer.
void paths_unify(struct arena *arena, struct attribution *attributions, size_t count);
