// Ties a stored build to those files of a checkout that its debug information names.
#pragma once

#include "server/engine.h"
#include "server/upload/upload.h"

struct build_sources {
    size_t count;
    struct missing missing; // Those whose contents the project lacks.
};

// `tree_text` lists the checkout's files. `*sources` lives in `arena`.
MUST_USE bool build_sources_tie(struct engine *engine, struct arena *arena, int64_t project,
                                struct str build_id, struct str tree_text,
                                struct build_sources *sources, struct error *err);
