// TSan reports a pair of stacks, or an address, once in a process. So a case that races on purpose
// would hide the same race in the cases after it, and those must run once more without it.
#pragma once

#include "client/capture/test_command.h"

struct ran_case {
    const struct test *test;
    bool has_reports;
};

// The cases of one process or fork, in order.
struct case_sequence {
    struct test_origin origin;
    VEC(struct ran_case) cases;
    bool can_pick; // Its framework can run some of its cases alone.
};

// Of one round. It is zeroed at first.
struct case_sequences {
    struct arena arena;
    VEC(struct case_sequence) all; // Only those with a case after one that had reports.
};

void case_sequences_release(struct case_sequences *sequences);
// `reporting` is a set of the addresses of the tests that had reports.
void case_sequences_add(struct case_sequences *sequences, const struct test_origin *origin,
                        const period_vec *periods, const struct map *reporting, bool can_pick);

struct later_cases {
    struct str excused; // The first case that raced on purpose; empty if none did.
    size_t count;
    str_vec commands; // That run the others after it. None if there is no way to.
};

// `rule_names` are those of the `in_test` rules in force.
struct later_cases later_cases_find(struct arena *arena, const struct case_sequence *sequence,
                                    const str_vec *rule_names);
