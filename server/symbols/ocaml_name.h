// OCaml's mangling schemes, told apart by each symbol's own shape. For name.c.
#pragma once

#include "server/symbols/name.h"

// False if `symbol` is not OCaml's.
bool ocaml_name_parse(struct arena *arena, struct str symbol, struct name *name);
