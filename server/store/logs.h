// A run's logs: one zstd stream of UTF-8 text, stored in pieces so that none is ever whole in
// memory. A spool or reader belongs to one thread at a time.
#pragma once

#include "server/database/db.h"

// Compresses text until its run can be stored. What outgrows memory goes to a nameless file in
// the data folder's tmp/. `folder` must outlive the spool.
struct log_spool *log_spool_create(const char *folder);
// Accepts a pointer to NULL.
void log_spool_release(struct log_spool **spool);
MUST_USE bool log_spool_add(struct log_spool *spool, struct str text, struct error *err);
// Takes the last text. If that is the whole log it is compressed harder, as there is time for it.
MUST_USE bool log_spool_end(struct log_spool *spool, struct str text, struct error *err);
size_t log_spool_memory_bytes(const struct log_spool *spool);

// `inputs` is JSON for the column of that name. Call inside a write transaction.
void log_store(struct db *db, int64_t run, struct str inputs, const struct log_spool *spool);

// Reads the log of `run`, or of the run that it repeats. Returns NULL and fills `err` on failure;
// ERR_NOT_FOUND means that the log is not kept.
struct log_reader *log_reader_create(struct db *db, int64_t run, struct error *err);
// Accepts a pointer to NULL.
void log_reader_release(struct log_reader **reader);
// As given to log_store. It lives as long as the reader.
struct str log_reader_inputs(const struct log_reader *reader);
// Fills up to `room` bytes and sets `*len`, to 0 only at the end. Each call may have another
// connection and transaction; a log that is deleted in between is a failure.
MUST_USE bool log_reader_read(struct log_reader *reader, struct db *db, char *bytes, size_t room,
                              size_t *len, struct error *err);
