// What an upload lacks before it can be judged: parts of its tree and binaries, then source files.
#pragma once

#include "server/engine.h"
#include "server/upload/upload.h"

// What to ask the client for next, in the upload's arena. When nothing is missing, go on.
MUST_USE bool ingest_missing(struct engine *engine, struct upload *upload, struct missing *missing,
                             struct error *err);

// Resolves the log's frames with the binaries that have come. Later calls do nothing.
MUST_USE bool ingest_symbolize(struct engine *engine, struct upload *upload, struct error *err);
