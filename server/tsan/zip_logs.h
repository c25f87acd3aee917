// The logs in a zip archive, as CI systems hand out a job's logs and artifacts.
#pragma once

#include "common/error.h"
#include "common/str.h"

struct zip_reader {
    void *state;
    bool (*begin)(void *state, struct str name, struct error *err);
    bool (*write)(void *state, struct str bytes, struct error *err);
    bool (*end)(void *state, struct error *err);
};

// Hands over each file but for binaries, and GitHub's second copy of each step of a job.
// A damaged or encrypted archive is ERR_INVALID. The reader's errors are passed on.
MUST_USE bool zip_read_logs(struct str bytes, struct zip_reader reader, struct error *err);
