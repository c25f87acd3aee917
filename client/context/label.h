// Labels: a run's project, suite, branch, commit and base.
#pragma once

#include "common/arena.h"
#include "common/error.h"

// For what the user gave with `--OPTION`.
MUST_USE bool label_check_option(const char *option, struct str label, struct error *err);
// For a name that racebook found, such as a folder's, which may be any bytes. If it cannot be a
// label, its bytes outside printable ASCII are written as %XX, and a digest stands for what is too
// long.
struct str label_from_name(struct arena *arena, struct str name);
