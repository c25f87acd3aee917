// A file's DWARF, read as far as the addresses need. For the worker.
#pragma once

#include "server/symbols/elf_file.h"

struct code_row {
    uint64_t address;
    struct code_place place;
};

typedef VEC(struct code_row) code_row_vec;

// Completes the file's facts. Never NULL: without DWARF every address is unknown.
struct debug_info *debug_info_open(struct arena *arena, struct elf_file *file);
// Adds the places at `address` to an empty answer. Only the last may lack a symbol.
void debug_info_resolve(struct debug_info *info, uint64_t address, struct answer *answer);
// The line table's rows for a function's addresses, in order. Of those at one address, the last.
code_row_vec debug_info_rows(struct debug_info *info, uint64_t start, uint64_t end);
// Each source file that a line table names, once.
const str_vec *debug_info_files(struct debug_info *info);
// The global variable at `address` with its members, as "totals.bytes"; empty if unknown.
struct str debug_info_variable(struct debug_info *info, uint64_t address);
