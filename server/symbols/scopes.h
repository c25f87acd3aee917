// The functions of a compilation unit, and what was inlined into each. For the worker.
//
// libdw's own dwarf_getscopes takes a millisecond an address and finds nothing after gcc's LTO.
#pragma once

#include "server/symbols/ranges.h"

#include <elfutils/libdw.h>

// A function, or one inlined call.
struct code_scope {
    Dwarf_Die die;
    struct code_scope *caller; // NULL for a function.
    struct str name;           // Filled by scope_name.
    bool is_read;              // A function's `inlined` is filled.
    range_vec inlined;         // To struct code_scope: callers before what they call.
};

// Adds the ranges of `die` that start in `code`. A linker moves discarded functions outside.
void die_ranges(struct arena *arena, Dwarf_Die *die, const range_vec *code, void *value,
                range_vec *ranges);
// Fills an empty table, from addresses to struct code_scope.
void scopes_read(struct arena *arena, Dwarf_Die *unit, const range_vec *code, range_vec *functions);
// The innermost scope at `address`, or NULL.
struct code_scope *scopes_find(struct arena *arena, const range_vec *functions,
                               const range_vec *code, uint64_t address);
struct str scope_name(struct arena *arena, struct code_scope *scope);
