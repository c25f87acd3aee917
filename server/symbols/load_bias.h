// From an address in a running process to the one in its file. For the worker.
//
// A profile does not say where a file was loaded. But loading moves whole pages, and the profile
// names the function, which leaves one place for the address.
#pragma once

#include "server/symbols/answer.h"
#include "server/symbols/ranges.h"

// `*bias` is what loading added. It is tried first and then updated, as one process keeps it.
// False if the file has no such function at such an address.
bool load_bias_find(const range_vec *symbols, const struct question *question, uint64_t *bias);
