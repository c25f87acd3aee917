// The global variables of C and C++, and their members, by address. For the worker.
#pragma once

#include "server/symbols/ranges.h"

#include <elfutils/libdw.h>

// Fills an empty table. Statics of functions and classes are among them.
void variables_read(struct arena *arena, Dwarf *dwarf, range_vec *variables);
// "totals.bytes" or "slots[2].count". An array's element is left out at the end. Empty if unknown.
struct str variable_name(struct arena *arena, const range_vec *variables, uint64_t address);
