// A file's DWARF, read as far as the addresses need. For the worker.
#pragma once

#include "server/symbols/elf_file.h"

// Completes the file's facts. Never NULL: without DWARF every address is unknown.
struct debug_info *debug_info_open(struct arena *arena, struct elf_file *file);
// Adds the places at `address` to an empty answer. Only the last may lack a symbol.
void debug_info_resolve(struct debug_info *info, uint64_t address, struct answer *answer);
