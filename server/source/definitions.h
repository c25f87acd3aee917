// Finds where a source file's functions begin and end, from its tokens alone.
#pragma once

#include "server/source/source.h"

// Fills source->definitions.
void definitions_find(struct arena *arena, struct source *source);
