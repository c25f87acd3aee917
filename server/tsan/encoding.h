// One file's text, in UTF-8 or UTF-16, to UTF-8 without a byte order mark. iconv converts; the
// rest tells which it is, as PowerShell and others write UTF-16 with and without a mark.
#pragma once

#include "common/buffer.h"
#include "common/error.h"

#include <iconv.h>

struct text_sink {
    void *state;
    bool (*write)(void *state, struct str text, struct error *err);
    // Before each file of a zip archive. May be NULL.
    bool (*begin_file)(void *state, struct str name, struct error *err);
};

// Counts the word "ThreadSanitizer" in a stream of bytes, passing over NULs.
struct mentions {
    size_t matched_bytes, count;
};

enum { ENCODING_HEAD_BYTES = 256 };

// Ready once `sink` is set and the rest is zeroed.
struct encoding {
    struct text_sink sink;
    bool is_known;
    char head[ENCODING_HEAD_BYTES]; // Held back until then.
    size_t head_len;
    iconv_t utf16;                 // NULL for UTF-8.
    struct buffer held;            // The start of a character.
    struct mentions before, after; // The conversion, which would hide a part in another encoding.
};

void encoding_release(struct encoding *encoding);

// Whether a file that starts so is neither an archive nor UTF-16.
bool encoding_is_plain(struct str start);

// An archive, or text that changes its encoding, is ERR_INVALID. The sink's errors are passed on.
MUST_USE bool encoding_feed(struct encoding *encoding, struct str bytes, struct error *err);
MUST_USE bool encoding_end(struct encoding *encoding, struct error *err);
