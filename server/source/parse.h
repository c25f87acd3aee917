// Reads a source file into its tokens and definitions.
#pragma once

#include "server/source/source.h"

// Reads any bytes. `path` gives the language. The result does not borrow from `text`.
struct source *source_parse(struct arena *arena, struct str path, struct str text);
