// Answers questions about binaries, from memory or else from a worker. Safe on any thread.
// The program's main must hand WORKER_COMMAND to symbol_worker_main (worker.h), and must not
// ignore SIGCHLD.
#pragma once

#include "server/symbols/answer.h"
#include "server/symbols/worker_call.h"

struct resolver *resolver_create(void);
// Accepts a pointer to NULL.
void resolver_release(struct resolver **resolver);

// Both fail as worker_call does; a file that is no whole binary is ERR_INVALID too.
// What they give lives in `arena`.
MUST_USE bool resolver_inspect(struct resolver *resolver, struct arena *arena, const char *path,
                               struct binary_facts *facts, struct error *err);
// Gives one answer for each question. Answers are remembered by path, so the files must not change.
MUST_USE bool resolver_ask(struct resolver *resolver, struct arena *arena,
                           struct binary_files files, const struct question *questions,
                           size_t count, struct answer **answers, struct error *err);
