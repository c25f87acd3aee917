// Cuts OCaml or C-like source into tokens and drops its comments. Any bytes are fine.
#pragma once

#include "common/str.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct lexer {
    struct str text;
    bool is_ocaml;
    size_t at;
    uint32_t newlines; // Passed so far.
};

// False at the end. `*token` borrows from the text; `*line` is where it starts, from 1.
bool lexer_next(struct lexer *lexer, struct str *token, uint32_t *line);
// An identifier that is no keyword.
bool lexer_is_name(bool is_ocaml, struct str token);
