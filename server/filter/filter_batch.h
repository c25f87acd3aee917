// Symbolizes whole lines of the filter's input, with one worker for each binary.
#pragma once

#include "server/filter/catalog.h"

// Appends the new text to `out`. A binary that does not fit or cannot be read is a warning.
void filter_batch(struct catalog *catalog, struct str text, struct buffer *out);
