// Inline and expect tests print nothing of themselves. But each runs from the line that defines it,
// so that line is in the stack of the main thread.
#pragma once

#include "common/map.h"
#include "common/test.h"

struct inline_sources {
    struct arena *arena;
    struct str root;  // Of dune's workspace.
    struct map files; // Zeroed at first.
};

// Finds the test that is defined at this place. The path may be as a compiler recorded it.
bool inline_test_at(struct inline_sources *sources, struct str path, uint32_t line,
                    struct test_case *found);
// The same for a line of a log, if that is a frame.
bool inline_test_of_frame(struct inline_sources *sources, struct str frame,
                          struct test_case *found);
