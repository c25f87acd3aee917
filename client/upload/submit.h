// From a bundle to an exit status: the upload, and what is printed and kept when it works or fails.
#pragma once

#include "client/upload/bundle.h"

struct delivery {
    struct bundle *bundle;
    const struct snapshot *snapshot;
    struct str folder; // The run's, in the outbox. It is removed once the server has the run.
    bool is_kept;      // The folder is complete already.
};

struct outcome delivery_submit(struct session *session, const struct delivery *delivery);
