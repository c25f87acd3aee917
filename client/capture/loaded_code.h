// The code that a process has loaded, from the text of /proc/PID/maps.
#pragma once

#include "common/arena.h"

struct loaded_code {
    struct str path;     // "[vdso]" for the kernel's own.
    uint64_t start, end; // From its file's first byte to the end of its code.
};

typedef VEC(struct loaded_code) loaded_code_vec;

// ThreadSanitizer maps parts of libraries again to read their symbols. Those are left out, which
// libdw's own reader does not do: it takes the lowest for the library's start.
loaded_code_vec loaded_code_read(struct arena *arena, struct str maps);
