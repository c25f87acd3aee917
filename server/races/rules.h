// What a project says about names: helpers to skip, and libraries whose races it ignores.
#pragma once

#include "server/races/state.h"

struct inside_rule {
    struct str name; // LIBRARY or LIBRARY.FUNCTION.
    struct str reason;
    int64_t until;
};

struct rules {
    str_vec skips;
    VEC(struct inside_rule) insides;
};

// Whether one of `skips` is the function, or a module or class around it. Accepts NULL.
bool rules_skip(const str_vec *skips, struct str function);

// How an access inside a dependency is recorded: "Re Re.Compile.loop".
struct str rules_inside_text(struct arena *arena, struct str library, struct str function);
// The rule in force that covers the first access, if both are covered; else NULL.
const struct inside_rule *rules_ignoring(const struct rules *rules, struct str first,
                                         struct str second, int64_t now);
