// C++ demangling. Only for the worker: a short symbol can expand to megabytes.
#pragma once

#include "common/arena.h"

// The symbol as TSan prints it. Accepts NULL. The result lives in `arena` or borrows.
struct str demangle(struct arena *arena, const char *symbol);
