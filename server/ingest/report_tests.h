// The test of each report of a run.
#pragma once

#include "common/test.h"
#include "server/judge/attribution.h"
#include "server/upload/envelope.h"

// One for each report, by its position; NULL where nothing is known. Equal tests are one object.
const struct test **report_tests_find(struct arena *arena, const struct log *log,
                                      const struct attribution *attributions,
                                      const program_vec *programs);
