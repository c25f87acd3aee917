// The accesses of a C or C++ file: variables, members, elements, pointers and calls.
#pragma once

#include "server/source/access.h"

// Adds them in any order, without keys. `accesses->partners` is filled.
void c_accesses_find(struct arena *arena, const struct source *source, struct accesses *accesses);
// The tokens around `position` between the nearest semicolons or braces.
struct span c_statement_at(const struct source *source, uint32_t position);
