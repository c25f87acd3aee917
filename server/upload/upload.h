// One run as it arrived: parsed, and not yet judged. It belongs to one thread at a time.
#pragma once

#include "common/digest.h"
#include "common/map.h"
#include "server/database/db.h"
#include "server/tsan/report.h"
#include "server/upload/envelope.h"
#include "server/upload/upload_tree.h"

struct missing_source {
    struct str path, hash;
};

struct missing {
    str_vec binaries;   // Build ids.
    str_vec tree_parts; // Hashes.
    VEC(struct missing_source) sources;
};

struct upload {
    struct arena arena; // Holds all of the below.
    struct str project;
    struct envelope envelope;
    struct upload_tree tree;
    bool has_baseline; // Even an empty baseline file replaces what the store knows.
    struct str baseline;
    struct log log;
    struct digest log_digest; // Of the decoded logs, for the key of a plain upload.
    struct log_spool *spool;  // The compressed text, on its way to the store.
    id_vec input_bytes;       // How much of that text each of log.inputs is.
    // Each thing is asked for once, so a conversation ends.
    bool has_asked_for_binaries, has_asked_for_sources;
    struct map asked_sources; // A set of hashes.
    struct missing question;  // The last one, for a client that did not get it.
    uint64_t question_count, source_question_count;
    bool is_symbolized;
    json_t *modules; // What symbolize_log found; NULL before.
};

// An upload with an empty envelope and no logs.
struct upload *upload_create(struct str project);
// Accepts a pointer to NULL.
void upload_release(struct upload **upload);
size_t upload_memory_bytes(const struct upload *upload);

// Stores the compressed logs as those of `run`. Call inside a write transaction.
void upload_store_log(const struct upload *upload, struct db *db, int64_t run);
// Parses a run's stored logs again, with their inputs. False with ERR_NOT_FOUND after retention.
MUST_USE bool upload_load_log(struct db *db, struct arena *arena, int64_t run, struct log *log,
                              struct error *err);
