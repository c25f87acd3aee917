// The arguments by which each framework runs only some of its cases, and with a given seed.
#pragma once

#include "common/test.h"

// Gives `arguments`, which follow the program's name, changed to run `picked`'s cases with its
// seed. Without cases, or for a framework that cannot pick any, they run what they ran before.
// Alcotest's cases must be of one group.
str_vec test_arguments(struct arena *arena, str_vec arguments, const struct test *picked);
// A regular expression for exactly this text, as Alcotest and ctest read it.
struct str test_pattern(struct arena *arena, struct str text, bool is_dash_any);
