// The test's own frame, which names the case where no framework does.
#pragma once

#include "common/test.h"
#include "server/judge/attribution.h"

// Gives the functions of the test that the main thread was in: when it made an access, or else when
// it started the threads that did. No case if it was in none.
struct test test_of_frames(struct arena *arena, const struct attribution *attributions,
                           const struct report *report);
