// The accesses of an OCaml file: refs, fields, arrays, bytes, record patterns and calls.
#pragma once

#include "server/source/access.h"

// Adds them in any order, without keys. `accesses->partners` is filled.
void ocaml_accesses_find(struct arena *arena, const struct source *source,
                         struct accesses *accesses);
// Where the expression that starts at `first` ends, before a `;` or the like.
uint32_t ocaml_expression_end(const struct source *source, const struct accesses *accesses,
                              uint32_t first);
// The name with its fields and indexes that starts at `first`, or that is all of the left side of
// the `|>` at `pipe`. Empty if there is none.
struct span ocaml_path_at(const struct source *source, uint32_t first);
struct span ocaml_piped_path(const struct source *source, uint32_t pipe);
// The path that `call` passes for this parameter of `function`; empty if it is none.
struct span ocaml_passed_path(const struct source *source, const struct access *call,
                              const struct definition *function, struct str parameter);

enum field_kind { FIELD_UNTOLD, FIELD_MUTABLE, FIELD_IMMUTABLE };

// What this file's own type declarations say of a field.
enum field_kind ocaml_field_kind(const struct source *source, struct str name);
