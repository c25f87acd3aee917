// Between tokens and the text that people and compilers see.
#pragma once

#include "server/source/source.h"

#define NO_TOKEN UINT32_MAX

// Lines and columns count from 1, and columns count characters. The end is past the last one.
struct extent {
    uint32_t line, column, end_line, end_column;
};

// `span` is not empty.
struct extent span_extent(const struct source *source, struct span span);
// The tokens as the file spaces them, on one line, without comments, and cut with "..." if long.
struct str span_spelling(struct arena *arena, const struct source *source, struct span span);
// The token that holds a compiler's column, which counts bytes from 1; or NO_TOKEN.
uint32_t token_at_column(const struct source *source, uint32_t line, uint32_t column,
                         bool *is_at_start);
