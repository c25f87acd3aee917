// What a project says about names: helpers to skip, and libraries and tests whose races it ignores.
#pragma once

#include "common/test.h"
#include "server/races/state.h"

struct inside_rule {
    struct str name; // LIBRARY or LIBRARY.FUNCTION; or a test's (common/test_name.h).
    struct str reason;
    int64_t until;
};

typedef VEC(struct inside_rule) inside_rule_vec;

struct rules {
    str_vec skips;
    inside_rule_vec insides;
    inside_rule_vec tests; // They race on purpose.
};

// Whether one of `skips` is the function, or a module or class around it. Accepts NULL.
bool rules_skip(const str_vec *skips, struct str function);

// How an access inside a dependency is recorded: "Re Re.Compile.loop".
struct str rules_inside_text(struct arena *arena, struct str library, struct str function);
// The rule in force that covers the first access, if both are covered; else NULL.
const struct inside_rule *rules_ignoring(const struct rules *rules, struct str first,
                                         struct str second, int64_t now);

// The rule that excuses a test for longest, even if it has ended; or NULL. `cases` has a line for
// each case that it may have been, and all of them must be excused.
const struct inside_rule *rules_excusing(const struct rules *rules, struct str program,
                                         struct str cases);
const struct inside_rule *rules_excusing_test(const struct rules *rules, const struct test *test);
