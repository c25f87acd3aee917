// The rules of a ThreadSanitizer suppression file. No I/O.
//
// A rule is KIND:PATTERN. A pattern is found anywhere in a name, unless ^ or $ ties it to an end;
// * stands for any text, and nothing can be escaped.
#pragma once

#include "server/symbols/name.h"

// Patterns that together find this function in any build of it, and as little else as they can.
// `symbol` is as a report has it. None for an empty one.
str_vec suppression_function_patterns(struct arena *arena, struct str symbol);
// The same for all functions of a library.
str_vec suppression_library_patterns(struct arena *arena, struct str name);

bool suppression_matches(struct str pattern, struct str text);
// What every text that the pattern matches starts with. It may be empty.
struct str suppression_start(struct str pattern);
