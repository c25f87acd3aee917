// The source files of a checkout. No symbolic link is followed, so nothing outside it is read.
#pragma once

#include "common/buffer.h"

// By its ending: OCaml, Reason, lex and yacc, C, C++, Objective-C, Rust, assembly and the like.
bool source_has_name(struct str path);
// Replaces `*text` by the regular file at `path` below `root`. False if there is none, or it has
// more than `max_bytes`.
bool source_read(const char *root, struct str path, size_t max_bytes, struct buffer *text);
