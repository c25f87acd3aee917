// A source file as tokens without comments, and the definitions that hold them.
#pragma once

#include "common/map.h"

enum { SOURCE_TOKEN_MAX_BYTES = 40 };

struct token {
    uint32_t word; // In source.words.
    uint32_t line;
    uint32_t offset; // In source.text.
};

struct span {
    uint32_t first, end; // Token positions.
};

// One distinct token text: printable, without blanks, and cut to SOURCE_TOKEN_MAX_BYTES.
struct word {
    struct str text;
    bool is_name;         // An identifier and no keyword: something that a person can rename.
    uint32_t first, uses; // Where its tokens' positions stand in source.positions.
};

// A function or value that is not inside another: at the top of the file, a module or a class.
struct definition {
    struct str name;  // Empty for `let () =` and the like.
    struct str scope; // The module, class or namespace around it, if any.
    uint32_t first_token, end_token;
    uint32_t first_line, last_line;
};

struct source {
    bool is_ocaml; // Otherwise it is read like C.
    struct str text;
    VEC(struct token) tokens;
    VEC(struct word) words;
    VEC(struct definition) definitions; // In order, and never overlapping.
    struct map word_numbers;            // Text to the word's index, a uint32_t.
    uint32_t *positions;                // Of all tokens, grouped by word and ascending within it.
    struct map shapes, marks;           // Filled by anchor.c as it needs them.
    struct accesses *accesses;          // NULL until accesses_of needs them.
};

// The definition that holds this token, or this line's first. NULL outside all definitions.
const struct definition *source_definition_of(const struct source *source, uint32_t position);
const struct definition *source_definition_at(const struct source *source, uint32_t line);
// The first definition of this name, or NULL. Counts them all in `*count`.
const struct definition *source_definition_named(const struct source *source, struct str name,
                                                 size_t *count);
// Whether one of its tokens is `name`, in any case of letters: a file's stem names its module.
bool source_mentions(const struct source *source, const struct definition *definition,
                     struct str name);
// The text of the token at `position`; empty past either end.
struct str source_text(const struct source *source, size_t position);
// Whether the token at `position` is one of a list (words.h), or a name. False past either end.
bool source_is(const struct source *source, size_t position, const char *list);
bool source_is_name(const struct source *source, size_t position);
// The word with this text, or NULL.
const struct word *source_word(const struct source *source, struct str text);
// The position of the first token on or after `line`; the count of tokens if there is none.
uint32_t source_line_start(const struct source *source, uint32_t line);
// Whether the file's name makes it OCaml.
bool source_is_ocaml(struct str path);
