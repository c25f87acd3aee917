// Makes the run's dumps of what the probe and the watch for hangs have found.
#pragma once

#include "client/capture/process.h"
#include "client/run.h"

// False if the process neither hung nor left the stack of a crash. All but the program is set.
bool dump_of_process(struct arena *arena, const struct process *process, struct dump *dump);
// Adds a copy, unless the run has its like or enough of them. Its frames get their symbols from the
// modules of its program.
void dump_add(struct arena *arena, struct run *run, const struct dump *dump);
