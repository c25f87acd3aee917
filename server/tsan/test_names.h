// What a log's text shows of the test that a report came from: racebook's own line, or the output
// of a test framework or runner around the report.
#pragma once

#include "common/test.h"
#include "server/tsan/prefix.h"

// The tests that it gives live in `arena`.
struct test_names *test_names_create(struct arena *arena);
// Accepts a pointer to NULL.
void test_names_release(struct test_names **names);

// Forgets the last input.
void test_names_begin(struct test_names *names, struct str input_name);
// Takes a line that is no part of a report.
void test_names_read(struct test_names *names, struct str line);
// Takes a line for which test_is_own_line holds.
void test_names_read_own(struct test_names *names, struct str line);
// The test of a report that starts now, or NULL. A later line may still give it its case.
const struct test *test_names_current(struct test_names *names, const struct prefix *prefix,
                                      uint32_t pid);
