// The stacks of tests that crashed or hung:
//
//   crash: test/t.exe crashed: Segmentation fault
//       --> main thread
//        |     in Stdlib.output_string
//        |   from T.misread  t.ml:2
#pragma once

#include "client/terminal/terminal.h"
#include "common/json.h"

// `dumps` are a run's, or an envelope's, whose frames have only their symbols. It may be NULL.
void dump_view_print(struct terminal *out, const json_t *dumps);
