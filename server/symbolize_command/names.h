// OCaml's symbols as the command's output has them. No I/O.
#pragma once

#include "common/buffer.h"
#include "server/symbols/answer.h"

// Undoes what perf does to an OCaml symbol. Other symbols stay as they are.
struct str symbol_from_perf(struct arena *arena, struct str symbol);
bool symbol_is_closure(struct arena *arena, struct str symbol);

// Both leave other languages' symbols as they are. A closure is named by its first line, which is
// in `answer`. That may be NULL.
// Without a first line, `seen` stands in for it, if that place is in the closure's own file.
struct str name_for_log(struct arena *arena, struct str symbol, const struct answer *answer,
                        struct line_row seen);
// It has no bracket, since the tools that fold stacks cut a name there: "Hot.fun@hot.ml:4".
struct str name_for_profile(struct arena *arena, struct str symbol, const struct answer *answer);

// Appends `text` with readable names for the symbols in it, such as that of a SUMMARY line.
void names_write_text(struct arena *arena, struct str text, struct buffer *out);
