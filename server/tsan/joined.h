// A report that lost line breaks, as in a chat message or a page without <pre>.
#pragma once

#include "common/str.h"

// How much of `text` was one line: up to the next header, frame, ruler, WARNING or SUMMARY.
size_t joined_line_len(struct str text);
