// Finds a module's binary among the project's, and asks it about the module's frames.
#pragma once

#include "server/engine.h"
#include "server/store/binaries.h"
#include "server/symbolize/modules.h"

struct module_lookup {
    enum {
        LOOKUP_NO_BINARY,
        LOOKUP_NO_CODE,    // Only a debug file of that name, which cannot be shown to fit.
        LOOKUP_MISFIT,     // The binaries of that name are other builds.
        LOOKUP_UNREADABLE, // `reason` says why.
        LOOKUP_NO_WORKER,  // The server is at fault, and `reason` says how.
        LOOKUP_ANSWERED,
    } outcome;
    struct binary binary; // The most detailed file of the build that was tried last.
    struct str reason;
    struct answer *answers; // For the module's frames and then its globals, if it was answered.
};

// `*lookup` lives in `arena`. A bad binary is an outcome, not a failure.
MUST_USE bool module_look_up(struct engine *engine, struct arena *arena, int64_t project,
                             const struct module *module, struct module_lookup *lookup,
                             struct error *err);
// Tells retention that a run has named the build.
MUST_USE bool build_touch(struct engine *engine, struct arena *arena, int64_t project,
                          struct str build_id, struct error *err);
