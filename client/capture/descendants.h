// The processes below one, as /proc shows them: finding them, and stopping them all at once.
#pragma once

#include "common/arena.h"
#include "common/error.h"

#include <sys/types.h>

// A process or a thread.
struct task {
    pid_t id, parent, group;
    uint64_t started; // Tells it from a later one with the same id.
    char state;       // As in ps; 0 if it is gone.
};
typedef VEC(struct task) task_vec;

task_vec task_threads(struct arena *arena, pid_t process);
MUST_USE bool task_read_maps(struct arena *arena, pid_t task, struct str *maps, struct error *err);
// False if that cannot be read.
bool task_maps_file(pid_t process, struct str name, bool *is_mapped);
// Passes over those that are gone.
void tasks_signal(const task_vec *tasks, int number);

// Parents come before their children.
task_vec descendants_of(struct arena *arena, pid_t ancestor);
// Stops these processes, their descendants and the groups that they lead, and returns them all.
task_vec descendants_stop(struct arena *arena, const task_vec *processes);
