// A test of the API's documents, in words.
#pragma once

#include "common/json.h"

// `test/run.exe, case "deposits: at once", seed 42`.
struct str test_label(struct arena *arena, const json_t *test);
// Up to `most` of a race's tests, each on a line and its command on the next, indented.
struct str tests_text(struct arena *arena, const json_t *race, size_t most);
