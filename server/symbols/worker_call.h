// Starts a worker, hands it two files and waits for its reply. Safe on any thread.
#pragma once

#include "common/buffer.h"
#include "common/error.h"

// Two files of one build, or the same one twice. Both are "" for questions about names alone.
struct binary_files {
    const char *debug; // The one that tells most.
    const char *code;
};

// ERR_INVALID means that the worker died of the files, or passed a limit on them, and
// ERR_NOT_FOUND that one is missing. Other kinds are this machine's trouble.
MUST_USE bool worker_call(struct binary_files files, struct str request, struct buffer *reply,
                          struct error *err);
