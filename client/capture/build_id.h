// The build id of an ELF file.
#pragma once

#include "common/arena.h"

// In lower-case hex. Empty if the file cannot be read, is not ELF or has none.
struct str build_id_of_file(struct arena *arena, const char *path);
