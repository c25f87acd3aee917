// Rust's names, in its legacy scheme and in v0, as a demangler leaves them.
#pragma once

#include "server/symbols/name.h"

// False if nothing shows that the symbol is Rust's.
bool rust_name_parse(struct arena *arena, struct str symbol, struct name *name);
