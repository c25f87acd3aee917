// One binary on its way into a project. It belongs to one thread at a time.
#pragma once

#include "server/engine.h"

struct binary_outcome {
    struct str build_id;
    int64_t runs_updated; // Earlier runs whose frames it told more about.
    str_vec warnings;
};

// Starts a file in the data folder's tmp/. `name` is a base name, or empty. The upload and its
// outcome live in `arena`. Returns NULL and fills `err` on failure.
struct binary_upload *binary_upload_begin(struct engine *engine, struct arena *arena,
                                          struct str build_id, struct str name, struct error *err);
MUST_USE bool binary_upload_write(struct binary_upload *upload, struct str bytes,
                                  struct error *err);
// Checks the file, keeps it durably unless the project has one as good, and regroups the runs that
// awaited it. A file that is damaged or has another build id is ERR_INVALID.
MUST_USE bool binary_upload_finish(struct binary_upload *upload, struct str project,
                                   struct binary_outcome *outcome, struct error *err);
// Removes the file unless it was kept. Accepts NULL.
void binary_upload_close(struct binary_upload *upload);
