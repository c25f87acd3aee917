// A test: a program and, where it can be told, the case that was running.
#pragma once

#include "common/arena.h"
#include "common/buffer.h"

enum { TEST_NAME_MAX_BYTES = 300, TEST_COMMAND_MAX_BYTES = 4000, TEST_MAX_CASES = 16 };

// What told the name of a case.
enum told_by {
    TOLD_BY_NOTHING,
    TOLD_BY_ALCOTEST,
    TOLD_BY_QCHECK,
    TOLD_BY_OUNIT,
    TOLD_BY_GOOGLETEST,
    TOLD_BY_CTEST,
    TOLD_BY_CRAM,
    TOLD_BY_INLINE,
    TOLD_BY_FRAME,
};

struct test_case {
    struct str name;
    // What picks it on the command line, where the name does not: Alcotest's group and index, or an
    // inline test's file and line.
    struct str group;
    uint32_t number;
    bool is_group_escaped; // It is from a file's name, in which a dash may have been a slash.
};

struct test {
    struct str program; // Empty if unknown, like the other texts.
    enum told_by told_by;
    VEC(struct test_case) cases; // Several if it cannot be told which of them.
    struct str seed;             // Digits.
    enum told_by seed_told_by;   // TOLD_BY_ALCOTEST is QCheck within Alcotest.
    struct str command;
    bool is_skipped;
};

// "alcotest" and so on; empty for TOLD_BY_NOTHING.
struct str told_by_name(enum told_by told_by);
// Empty unless there is exactly one case.
struct str test_case_name(const struct test *test);
// Copies the name, cut to size. Does nothing if the test has it already, or is full.
void test_add_case(struct arena *arena, struct test *test, struct test_case added);
// Their names, a line for each.
void test_write_cases(struct buffer *out, const struct test *test);
bool test_seed_is_valid(struct str seed);

// The line by which a captured log names the test of the reports that follow.
void test_write_line(struct buffer *out, const struct test *test);
bool test_is_own_line(struct str line);
// NULL if the line is damaged.
struct test *test_read_line(struct arena *arena, struct str line);
