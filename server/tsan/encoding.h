// One file's text, in UTF-8 or UTF-16, to UTF-8 without a byte order mark.
#pragma once

#include "common/error.h"
#include "common/str.h"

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
enum encoding_kind { ENCODING_UNKNOWN, ENCODING_UTF8, ENCODING_UTF16_LE, ENCODING_UTF16_BE };

// Ready once `sink` is set and the rest is zeroed.
struct encoding {
    struct text_sink sink;
    enum encoding_kind kind;
    char head[ENCODING_HEAD_BYTES]; // Held back until the kind is known.
    size_t head_len;
    bool has_half_unit;
    unsigned char half_unit;
    uint32_t high_surrogate;
    struct mentions before, after; // The conversion, which would hide a part in another encoding.
};

// Whether a file that starts so is neither an archive nor UTF-16.
bool encoding_is_plain(struct str start);

// An archive, or text that changes its encoding, is ERR_INVALID. The sink's errors are passed on.
MUST_USE bool encoding_feed(struct encoding *encoding, struct str bytes, struct error *err);
MUST_USE bool encoding_end(struct encoding *encoding, struct error *err);
