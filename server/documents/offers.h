// The project rules that would suit a race. For this module only.
#pragma once

#include "server/documents/sample.h"

// {"inside": the dependency that holds both accesses, or null; "skip": the helpers that stand
// between a site and its unrelated callers}. `sample` may be NULL.
json_t *offers_document(struct view *view, struct arena *arena, const struct sample *sample);
