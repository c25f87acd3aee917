// Follows the output of one test program, and knows which of its cases are running.
#pragma once

#include "common/test_output.h"

// With the first two fields set and the rest zeroed, it is ready. It allocates there only for the
// tests that are asked for.
struct test_tracker {
    struct arena *arena;
    bool is_one_process;   // Otherwise several programs may write the output, even at once.
    struct buffer running; // A line for each case.
    enum told_by told_by;
    struct buffer seed;
    enum told_by seed_told_by;
    enum {
        ALCOTEST_OUTSIDE,
        ALCOTEST_UNCAPTURED, // The next result names the case that runs now.
        ALCOTEST_CAPTURED,
        ALCOTEST_BETWEEN, // The next result names the captured case that has ended.
        ALCOTEST_FAILURE,
        ALCOTEST_MIXED, // Several programs write here.
    } alcotest;
    size_t suite_count, open_suite_count; // Alcotest's.
    struct str uncaptured_output;
    struct test *current, *unnamed; // Either may be NULL.
};

// Leaves it ready for another program. The tests stay valid.
void test_tracker_release(struct test_tracker *tracker);
// False if the line ends a case that was not running.
bool test_tracker_read(struct test_tracker *tracker, const struct output_line *line);
// Standard output goes to another file from now on. The paths live as long as the tracker.
void test_tracker_redirect(struct test_tracker *tracker, struct str from, struct str to);
// Never NULL, and the same until something changes. A later line may still give it its case.
struct test *test_tracker_current(struct test_tracker *tracker);
