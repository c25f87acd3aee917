// Sends the tracked source files that a stored binary names, for debuggers to fetch.
#pragma once

#include "client/context/snapshot.h"
#include "client/session.h"

// `*count` is how many the binary names, with those that the server had already.
MUST_USE bool build_sources_send(struct session *session, const struct snapshot *snapshot,
                                 struct str build_id, int64_t *count, struct error *err);
