// What a local name or a module's name in an OCaml file stands for.
#pragma once

#include "server/source/access.h"

struct alias {
    // `t.slots.(i)` of `let s = t.slots.(i) in`, and `all` of `List.iter (fun s -> ...) all`.
    struct span path;
    uint32_t field;   // That a record pattern has bound the name to; else 0.
    bool is_computed; // The function binds it to a value that is no path.
};

// For the name at `position`. The source's accesses are found and sorted.
struct alias ocaml_alias_of(const struct source *source, uint32_t position);
// The module of the function at `position`, through `module Q = Queue`, `Queue.(...)` and
// `let open Queue in`, and without "Labels". Empty if the source does not tell.
struct str ocaml_module_of(const struct source *source, uint32_t position);
// Whether the name at `position` is that of an earlier definition of the file.
bool ocaml_names_own_function(const struct source *source, uint32_t position);
