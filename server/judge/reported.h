// The lines that ThreadSanitizer gives for a site that stands at its true access. By them, a log
// without its binary finds the site.
#pragma once

#include "server/source/source.h"

enum { REPORTED_LINES_MAX = 4 };

struct reported_line {
    uint32_t line;    // 0 for one in another file, as in a library's inlined code.
    int64_t from, to; // Its tokens, counted from the anchor's first; none without source.
};

struct reported {
    struct reported_line lines[REPORTED_LINES_MAX];
    size_t count;
    // The site stood at these lines, and so for all accesses that TSan puts there. It still does,
    // until its file changes.
    bool is_kept;
};

// The stored form is "LINE:FROM:TO" for each, and then "kept". What is not of that form is skipped.
struct reported reported_read(struct str text);
struct str reported_write(struct arena *arena, const struct reported *reported);

bool reported_has(const struct reported *reported, uint32_t line);
// `first` is the anchor's first token. `source` may be NULL.
void reported_add(struct reported *reported, const struct source *source, uint32_t first,
                  uint32_t line);
// The same tokens' lines in another version of the file, where the anchor starts at `first`.
struct reported reported_follow(const struct reported *reported, const struct source *source,
                                uint32_t first);
