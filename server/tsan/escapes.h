// Report text that a test runner or a web page has escaped as JSON, XML or HTML. Each line is taken
// by itself, so an excerpt reads like a whole document.
#pragma once

#include "common/buffer.h"

// A quick look at any amount of text: false if escapes_undo would change none of its lines.
bool escapes_may_occur(struct str text);
// Undoes one layer into `*out`, which may then hold several lines. False if there was none.
bool escapes_undo(struct str line, struct buffer *out);
