// The ELF files that a log's frames are in, and which build each one is.
#pragma once

#include "server/symbols/frames.h"
#include "server/upload/envelope.h"

struct module {
    struct str name;     // As the frames have it.
    struct str build_id; // Empty if unknown.
    // The frames name that build, or their own program loaded it. Otherwise it is only the one
    // build of that name in the run, and must be shown to fit.
    bool is_certain;
    bool lacks_build_id; // The client ran it and found none.
    bool is_listed;      // Among the programs' modules, so the client can send it.
    bool is_system;      // A system library or the sanitizer's runtime.
    frame_vec frames;
    global_vec globals; // The different ones that reports are about.
};

typedef VEC(struct module *) module_vec;

// Only frames that are in a stack count.
module_vec modules_collect(struct arena *arena, const struct log *log, const program_vec *programs);
