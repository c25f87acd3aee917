// Reads a bundle as it arrives: one line of JSON, the envelope, and then the bytes of the parts
// that it lists. docs/api.md gives the format.
#pragma once

#include "server/upload/receiver.h"

enum part_type { PART_TREE, PART_BASELINE, PART_LOG };

struct part {
    enum part_type type;
    uint64_t size_bytes;
    struct log_input input; // Only its name counts, unless the part is a log.
};

// Zeroed but for `receiver`, which gets the envelope and the parts.
struct bundle {
    struct receiver *receiver;
    struct buffer line;
    bool has_envelope;
    VEC(struct part) parts;
    size_t next_part; // The one before it is being read, while `left_bytes` is not 0.
    uint64_t left_bytes;
    char *text; // Where a tree or a baseline file is put.
    struct str tree;
};

MUST_USE bool bundle_add(struct bundle *bundle, struct str bytes, struct error *err);
// Finishes the receiver, if every part came whole.
MUST_USE bool bundle_end(struct bundle *bundle, struct error *err);
void bundle_release(struct bundle *bundle);
