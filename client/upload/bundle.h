// All that one upload may send: docs/api.md gives its form on the wire.
#pragma once

#include "client/context/snapshot.h"
#include "client/upload/binary.h"
#include "client/upload/prepare.h"

struct bundle {
    json_t *envelope; // Without its "parts".
    bool has_tree, has_baseline;
    struct str tree, baseline_name;
    struct http_piece baseline; // In a run's bundle, always as bytes.
    VEC(struct evidence_log) logs;
    binary_vec binaries; // The only ones that a server can have.
};

// A bundle of the checkout's context and tree alone. All but the envelope lives in the session.
struct bundle bundle_of_checkout(struct session *session, const struct snapshot *snapshot);
struct bundle bundle_of_run(struct session *session, const struct submission *submission);
void bundle_release(struct bundle *bundle);

// Starts an upload, and gives the server's answer or NULL.
json_t *bundle_send(struct session *session, const struct bundle *bundle, struct error *err);

// The file that --baseline names, else the checkout's racebook.baseline if there is one, else
// empty.
struct str baseline_path(struct session *session);
