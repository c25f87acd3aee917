// Finds an OCaml frame's access in the line table. For the worker.
//
// The compiler gives its call to __tsan_read8 or __tsan_write8 no position, so the line that
// ThreadSanitizer prints is that of whatever came before. The load or store keeps its own, and is
// the first row after the call.
#pragma once

#include "common/map.h"
#include "server/symbols/debug_info.h"

struct ocaml_rows {
    struct arena *arena;
    struct debug_info *info;
    const range_vec *symbols;
    uint16_t machine;
    struct map by_function, by_file; // Caches.
};

// `address` is as TSan prints it, in `function`. Zeroed if that has no rows.
struct frame_rows ocaml_rows_find(struct ocaml_rows *finder, const struct range *function,
                                  uint64_t address, enum question_kind kind);
