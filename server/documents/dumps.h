// The stacks of a run's tests that crashed or hung. Each function gives an array.
#pragma once

#include "server/documents/documents.h"
#include "server/dumps/dumps.h"
#include "server/source/tree.h"

json_t *run_dumps_document(struct view *view, int64_t run);
// For dumps that are of no stored run. `tree` is NULL outside a checkout.
json_t *dumps_document(struct view *view, const struct dumps *dumps, const struct tree *tree);
