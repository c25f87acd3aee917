// C and demangled C++ names. For name.c.
#pragma once

#include "server/symbols/name.h"

// Text that is neither is its own stable and bare name.
struct name cxx_name_parse(struct arena *arena, struct str text);
