// ELF files on their way to the server.
#pragma once

#include "client/run.h"
#include "client/session.h"

// Reads the build id of the file at `path`. The result lives in `arena`, and borrows from `path`.
MUST_USE bool binary_read(struct arena *arena, struct str path, struct binary *binary,
                          struct error *err);
// Sends it, if the file still is an ELF file with that build id. Gives the server's answer, or
// NULL.
json_t *binary_send(struct session *session, const struct binary *binary, struct error *err);
