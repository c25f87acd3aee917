// Hashes and compresses a run's text. For a long log that costs as much as parsing it, so each
// full batch is done on a second thread while the next one arrives. The caller sees one thread.
//
// On one thread, the row `upload` of scripts/bench takes 3.8 times as long as b2sum and misses
// its 3.
#pragma once

#include "server/upload/upload.h"

// `folder` is the data folder, and must outlive what log_keeper_end gives the upload.
struct log_keeper *log_keeper_create(const char *folder);
// Accepts a pointer to NULL.
void log_keeper_release(struct log_keeper **keeper);
size_t log_keeper_memory_bytes(const struct log_keeper *keeper);

// A failure may be that of earlier text.
MUST_USE bool log_keeper_add(struct log_keeper *keeper, struct str text, struct error *err);
// Call once. Sets the upload's `log_digest` and `spool`.
MUST_USE bool log_keeper_end(struct log_keeper *keeper, struct upload *upload, struct error *err);
