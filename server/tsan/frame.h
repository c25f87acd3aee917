// The text of one frame, after its number: "f dir/r.c:10:42 (prog+0xd0121) (BuildId: 3e17)".
// A tab between the function and the position is taken as their exact border.
#pragma once

#include "common/buffer.h"
#include "server/tsan/report.h"

// How much of `text` is one frame. What follows a module's group is other output.
size_t frame_len(struct str text);
// Fills the texts, which borrow from `text`, and the numbers. False if `text` has neither a module
// nor a source position: it is then a frame that was cut short, or no frame at all.
bool frame_read(struct str text, struct frame *frame);
// Appends text that frame_read turns into the same frame.
void frame_write(struct buffer *out, const struct frame *frame);
