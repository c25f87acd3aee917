// Finds the reports that have a frame which a suppression's pattern matches. No I/O.
#pragma once

#include "common/arena.h"

struct indexed_symbol {
    struct str symbol;
    size_t report; // The caller's number for it.
    bool is_top;   // Of an access's first frame.
};

// Add all symbols, and then sort once.
typedef VEC(struct indexed_symbol) symbol_index;
typedef VEC(size_t) report_numbers;

void symbol_index_sort(symbol_index *index);
// The reports that any of the patterns matches, ascending and each once.
report_numbers symbol_index_find(struct arena *arena, const symbol_index *index,
                                 const str_vec *patterns, bool is_top_only);
