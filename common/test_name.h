// The NAME of `racebook ignore --in-test NAME`, held against a test.
#pragma once

#include "common/str.h"

// In both, a `*` in `name` stands for any text.

// Whether it is the program's path, or the end of that after a slash, with or without ".exe".
bool test_name_is_program(struct str name, struct str program);
// Whether it is the case's name or whole parts of that, such as its group or its suite.
bool test_name_is_case(struct str name, struct str case_name);
