// What a capture learns of the tests that it ran. `racebook verify` runs nothing else by itself.
#pragma once

#include "common/map.h"

// One that had reports. Commands are as in test_command.h, and each text is followed by a NUL.
struct recorded_test {
    struct str program;
    struct str name;    // Of the case; empty unless exactly one can be told.
    struct str shown;   // The command that the server has.
    struct str command; // The one to run.
    struct str wider;   // One that runs more, in case the test has moved.
    struct str file;    // The program's, if the commands do not build it.
    // Where an inline test is defined: an absolute path, a colon and a line. Else empty.
    struct str place;
    struct str is_announced; // Not empty if the program says when it runs the case.
};

typedef VEC(struct recorded_test) recorded_test_vec;

struct recorded_tests {
    bool lists_cases; // Set it to have `cases` filled.
    recorded_test_vec reporting;
    struct map keys;       // A set, of those.
    struct map cases;      // A set of the cases that ran in the last round: "PROGRAM\nCASE".
    struct map ctest_logs; // For runner.h, in that round.
};

// Adds a copy, unless the same test with the same command has been added.
void recorded_tests_add(struct arena *arena, struct recorded_tests *tests,
                        struct recorded_test test);
// What is the same for two such tests.
struct str recorded_test_key(struct arena *arena, const struct recorded_test *test);
// The newest of them, as many as are worth keeping.
struct str recorded_tests_text(struct arena *arena, const recorded_test_vec *tests);
// Other text gives none.
recorded_test_vec recorded_tests_parse(struct arena *arena, struct str text);
