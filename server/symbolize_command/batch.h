// Symbolizes whole lines of the command's input, with one worker for each binary.
#pragma once

#include "server/symbolize_command/catalog.h"

// Appends the new text to `out`. A binary that does not fit or cannot be read is a warning.
void symbolize_batch(struct catalog *catalog, struct str text, struct buffer *out);
