// The process that reads binaries, so that a bad one can harm nothing else.
// It is this program, started again as `PROGRAM symbol-worker`, and it answers one request.
#pragma once

#define WORKER_COMMAND "symbol-worker"

enum { WORKER_CPU_SECONDS = 60, WORKER_DEADLINE_SECONDS = 120 };

// Its exit status when it could not confine itself. It has then read nothing, and printed why.
enum { WORKER_UNCONFINED = 3 };

_Noreturn void symbol_worker_main(void);
