// Labels: the names of projects, suites, branches and the like.
#pragma once

#include "common/error.h"
#include "common/str.h"

// UTF-8 of at most LABEL_MAX_BYTES, with no ASCII control character. `what` is for the error.
MUST_USE bool label_check(const char *what, struct str label, struct error *err);
