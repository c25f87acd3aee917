// Finds the access of a C or C++ frame. Its line is right, but compilers put its column on any
// token of the expression, and gcc puts a variable's on the expression around it.
#pragma once

#include "server/judge/true_access.h"

struct true_access c_access_find(const struct access_query *query);
