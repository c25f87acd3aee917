// What a server keeps between runs: answers that it has had, and the count of its workers.
#pragma once

#include "server/database/store.h"

// Also removes the binaries that a crash left without a row. NULL, with `err`, on failure.
struct symbolizer *symbolizer_create(struct store *store, struct error *err);
// Accepts a pointer to NULL.
void symbolizer_release(struct symbolizer **symbolizer);
struct resolver *symbolizer_resolver(const struct symbolizer *symbolizer);
