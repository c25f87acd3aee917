// Aligns an anchor's tokens with a file's, letting names differ.
#pragma once

#include "server/source/anchor.h"

#define ALIGN_ABSENT UINT32_MAX

// An anchor's token in terms of one version of a file.
struct sought {
    struct str text;
    uint32_t word; // ALIGN_ABSENT if the file has no such token.
    bool is_name;
};

struct pattern {
    struct sought items[ANCHOR_MAX_TOKENS];
    size_t count;
};

// For each token of a pattern, its position in the file, or ALIGN_ABSENT if it was deleted.
struct alignment {
    uint32_t positions[ANCHOR_MAX_TOKENS];
};

// Reads an anchor's text. Tokens past ANCHOR_MAX_TOKENS are dropped.
void pattern_read(struct pattern *pattern, const struct source *source, struct str tokens);

// Calls `visit` with the best alignment that ends on each line of `region`, if it is any good.
void align_in_region(const struct pattern *pattern, const struct source *source, struct span region,
                     void (*visit)(void *context, const struct alignment *alignment),
                     void *context);

// How well the pattern continues outwards from `span`: 2 for each equal token, less for others.
int align_before(const struct pattern *pattern, const struct source *source, struct span span);
int align_after(const struct pattern *pattern, const struct source *source, struct span span);
