// JSON on its way to a terminal or a CI log. The document keeps its meaning, on one line, but holds
// no control character and no "##[", which GitHub's runner would obey.
#pragma once

#include "common/str.h"

#include <stdio.h>

struct json_output {
    FILE *stream;
    unsigned char previous[2]; // The last bytes given, latest first.
};

// The document may be cut into pieces anywhere.
void json_output_add(struct json_output *output, struct str piece);
