// Anchors: what identifies a piece of a line through edits, without the old source.
#pragma once

#include "server/source/source.h"

enum { ANCHOR_CONTEXT_TOKENS = 30, ANCHOR_MAX_TOKENS = 80 };

// The texts are tokens with spaces between them. An anchor without `tokens` is no anchor.
struct anchor {
    struct str definition; // The name of the function around it.
    struct str before, tokens, after;
    // Marks of the look-alikes that stood in the file beside it. They are other code, even when
    // the anchor's own line is gone. One that starts with "=" is the same text in the same
    // function.
    struct str twins;
    struct str scope; // The module or class around that function.
    // Empty for the anchor of a line. That of an access has the expression as its tokens, and other
    // twins (access_anchor.h).
    struct str data;
};

// The line's tokens; an empty span if it has none.
struct span anchor_line_span(const struct source *source, uint32_t line);
// `span` is not empty. The anchor lives in `arena`, which must outlive `source`.
struct anchor anchor_make(struct arena *arena, struct source *source, struct span span);

// The same without twins.
struct anchor anchor_make_alone(struct arena *arena, const struct source *source, struct span span);
// A value that was already defined just before it is not the anchor's data under a new name.
bool anchor_follows_definition(const struct anchor *anchor, struct str name);

struct twin_mark {
    char text[7];
};

// The mark that the tokens of `span` would have among an anchor's twins.
struct twin_mark anchor_mark(const struct source *source, struct span span);
