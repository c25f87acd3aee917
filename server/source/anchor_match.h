// Finds an anchor in another version of its file.
#pragma once

#include "server/source/access.h"
#include "server/source/anchor.h"
#include "server/source/match_method.h"

// Where an anchor is in one version of a file.
struct anchor_match {
    enum match_method method; // MATCH_NONE if it is not there.
    struct span span;
    uint32_t first_line;
    uint64_t lines; // Bit N is first_line + N. A line inserted into the span is not among them.
    int fit;        // Percent: 100 if every token of the line is unchanged.
    int context;    // How well the tokens around it agree.
    // For the anchor of an access: that, and the read that an edit has taken out of it, if any.
    const struct access *access, *split_read;
    bool has_foreign_name; // It takes a name that another file declares to have been renamed.
};

// `is_other_file` asks for more evidence, as the anchor was made in a file of another path.
struct anchor_match anchor_find(const struct anchor *anchor, const struct source *source,
                                bool is_other_file);
bool anchor_match_has_line(const struct anchor_match *anchor_match, uint32_t line);
