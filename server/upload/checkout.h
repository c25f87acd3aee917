// What an upload brings besides its logs, parsed.
#pragma once

#include "server/baseline_file/format.h"
#include "server/upload/upload.h"

struct checkout {
    const struct tree *tree;    // NULL outside a checkout.
    struct baseline_file *file; // NULL without one.
};

// The file lives in `arena`. The tree is the upload's, and can be read once code_open has had it.
MUST_USE bool checkout_read(struct arena *arena, const struct upload *upload,
                            struct checkout *checkout, struct error *err);
