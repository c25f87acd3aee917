// OCaml's mangling schemes, told apart by each symbol's own shape.
#pragma once

#include "server/symbols/name.h"

// It starts as OCaml's symbols do.
bool is_ocaml_symbol(struct str symbol);
// False if `symbol` is not OCaml's.
bool ocaml_name_parse(struct arena *arena, struct str symbol, struct name *name);
