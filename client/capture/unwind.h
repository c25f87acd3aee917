// The stacks of another process's threads, and the names of their functions, from libdw.
#pragma once

#include "client/dump.h"
#include "common/error.h"

#include <sys/types.h>

// Adds a stack for each thread of a descendant that has been sent SIGSTOP. Threads with the same
// stack share one. Fails if no thread can be read, as where ptrace is forbidden.
MUST_USE bool unwind_process(struct arena *arena, pid_t process, bool is_fork,
                             dump_stack_vec *stacks, struct error *err);
// Gives the frames in `module` their symbols, from the copy of it at `file`.
void unwind_name_frames(struct arena *arena, struct str module, const char *file,
                        dump_stack_vec *stacks);
bool unwind_stacks_equal(const struct dump_stack *a, const struct dump_stack *b);
