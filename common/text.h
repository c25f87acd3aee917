// UTF-8 for text that comes from outside.
#pragma once

#include "common/buffer.h"

// The length of the valid UTF-8 character that starts `text`; 0 for a NUL or a bad sequence.
size_t text_char_len(struct str text);
bool text_is_valid(struct str text);
// Appends `text` with U+FFFD for each NUL and each byte that is not UTF-8.
void text_add_valid(struct buffer *out, struct str text);
// The longest start of `text` within `max_bytes` that cuts no character.
struct str text_cut(struct str text, size_t max_bytes);
