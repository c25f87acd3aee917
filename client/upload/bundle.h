// The first request of an upload: a run's envelope, tree, baseline file and logs in one body.
// docs/api.md gives its form on the wire.
#pragma once

#include "client/run.h"
#include "client/session.h"

// Gives the server's answer, or NULL.
json_t *bundle_send(struct session *session, const struct run *run, struct error *err);
