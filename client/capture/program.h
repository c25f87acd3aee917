// What a program with TSan is called, and whether it is a test.
#pragma once

#include "common/arena.h"

enum role {
    ROLE_TEST,
    ROLE_AUXILIARY, // Its reports count, but that it ran does not show that tests did.
    ROLE_TOOLCHAIN, // Neither it nor its reports count.
};

struct program_name {
    struct str name; // The same in every run, sandbox and clone.
    struct str file; // Where the executable is outside any sandbox.
};

// `executable` is absolute. `root` is the checkout's, or else the working folder.
struct program_name program_name(struct arena *arena, struct str executable, struct str root);
// `output` is the file in a dune build folder that its standard output goes to, or empty.
enum role program_role(struct str executable, struct str output, bool has_plain_ocaml);
