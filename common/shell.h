// Commands as a person would type them.
#pragma once

#include "common/buffer.h"

// Appends `word`, quoted where a POSIX shell needs that, after a space unless it is the first.
void shell_add_word(struct buffer *command, struct str word);
// Appends the option and its value, unless the value is empty.
void shell_add_option(struct buffer *command, const char *option, struct str value);
