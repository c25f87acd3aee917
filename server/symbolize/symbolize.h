// Joins a log's frames to the project's stored binaries.
#pragma once

#include "server/engine.h"
#include "server/symbolize/symbolizer.h"
#include "server/tsan/report.h"
#include "server/upload/envelope.h"

struct symbolize_job {
    struct arena *arena; // The log's.
    struct log *log;
    const program_vec *programs;
    int64_t project; // 0 if it does not exist yet.
    // The result: [{"name", "build_id" or null, "problem": why frames stay unresolved and what to
    // do, or null}] for each module that the frames name, with "awaits" where a binary could help
    // (schema/003_binaries.sql). The caller releases it.
    json_t *modules;
    str_vec warnings; // About binaries that are damaged or do not match.
};

// Adds the build ids of the programs' modules that frames name and the project lacks.
MUST_USE bool symbolize_find_missing(struct engine *engine, const struct symbolize_job *job,
                                     str_vec *build_ids, struct error *err);
// Rewrites the log's stacks with what the binaries say, adding new frames to log.frames.
// Frames that TSan resolved only gain their rows, and those replaced stay in log.frames.
// A bad binary is a warning. Hold no write transaction: this can take seconds.
MUST_USE bool symbolize_log(struct engine *engine, struct symbolize_job *job, struct error *err);
