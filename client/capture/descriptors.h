// Keeps racebook's own descriptors from the command. libcurl opens some without O_CLOEXEC, among
// them the connection to the server, while make's jobserver and the like must be passed on.
#pragma once

#include "common/arena.h"

// Those that are open now, but for the standard three.
id_vec descriptors_list(struct arena *arena);
// Sets close-on-exec on all others.
void descriptors_pass_only(const id_vec *passed);
