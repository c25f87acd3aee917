// The result of a run, for people: the races that fail it, the rest in brief, and what to do next.
#pragma once

#include "client/session.h"

// `run` is the server's summary of it.
void run_view_print(struct session *session, const json_t *run);
