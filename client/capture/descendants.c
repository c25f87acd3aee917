#include "client/capture/descendants.h"

#include "common/file.h"

#include <signal.h>

enum { STAT_MAX_BYTES = 4096, MAPS_MAX_BYTES = 16 << 20, STOP_PASSES_MAX = 100 };
// Of /proc/ID/stat, counted from the one after the name.
enum { FIELD_STATE, FIELD_PARENT, FIELD_GROUP, FIELD_STARTED = 19 };

static struct task task_read(pid_t id) {
    SCOPED(arena_release) struct arena scratch = {0};
    struct str text, fields[FIELD_STARTED + 1];
    struct error gone;
    if (!file_read(&scratch, arena_format(&scratch, "/proc/%d/task/%d/stat", id, id).ptr,
                   STAT_MAX_BYTES, &text, &gone))
        return (struct task){.id = id};
    text = str_trim(str_after_last(text, ')'));
    for (size_t i = 0; i < COUNT(fields); i++)
        if (!str_next(&text, ' ', &fields[i]) || fields[i].len == 0)
            return (struct task){.id = id};
    uint64_t parent = 0, group = 0, started = 0;
    str_to_u64(fields[FIELD_PARENT], 10, &parent);
    str_to_u64(fields[FIELD_GROUP], 10, &group);
    str_to_u64(fields[FIELD_STARTED], 10, &started);
    return (struct task){id, (pid_t)parent, (pid_t)group, started, fields[FIELD_STATE].ptr[0]};
}

static int compare_ids(const void *left, const void *right) {
    const struct task *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

static task_vec list_tasks(struct arena *arena, const char *folder) {
    SCOPED(arena_release) struct arena scratch = {0};
    str_vec names = {0};
    task_vec tasks = {0};
    struct error gone;
    if (!folder_list(&scratch, folder, &names, &gone))
        return tasks;
    VEC_EACH (name, &names) {
        uint64_t id;
        struct task task = str_to_u64(*name, 10, &id) ? task_read((pid_t)id) : (struct task){0};
        if (task.state)
            VEC_PUSH(arena, &tasks, task);
    }
    VEC_SORT(&tasks, compare_ids);
    return tasks;
}

task_vec task_threads(struct arena *arena, pid_t process) {
    return list_tasks(arena, arena_format(arena, "/proc/%d/task", process).ptr);
}

bool task_read_maps(struct arena *arena, pid_t task, struct str *maps, struct error *err) {
    return file_read(arena, arena_format(arena, "/proc/%d/maps", task).ptr, MAPS_MAX_BYTES, maps,
                     err);
}

bool task_maps_file(pid_t process, struct str name, bool *is_mapped) {
    SCOPED(arena_release) struct arena scratch = {0};
    struct str maps;
    struct error unreadable;
    // They are empty once the main thread has ended.
    if (!task_read_maps(&scratch, process, &maps, &unreadable) || maps.len == 0)
        return false;
    *is_mapped = str_contains(maps, arena_format(&scratch, "/%.*s\n", STR_ARG(name)));
    return true;
}

static bool tasks_contain(const task_vec *tasks, pid_t id) {
    VEC_EACH (task, tasks)
        if (task->id == id)
            return true;
    return false;
}

static bool is_still_there(const struct task *task) {
    struct task now = task_read(task->id);
    return now.state && now.started == task->started;
}

void tasks_signal(const task_vec *tasks, int number) {
    VEC_EACH (task, tasks)
        if (is_still_there(task))
            kill(task->id, number);
}

// A child whose parent has ended is known only by its group.
static void add_descendants(struct arena *arena, task_vec *found) {
    SCOPED(arena_release) struct arena scratch = {0};
    task_vec all = list_tasks(&scratch, "/proc");
    for (size_t i = 0; i < found->count; i++) {
        pid_t id = found->items[i].id;
        VEC_EACH (task, &all)
            if ((task->parent == id || task->group == id) && !tasks_contain(found, task->id))
                VEC_PUSH(arena, found, *task);
    }
}

task_vec descendants_of(struct arena *arena, pid_t ancestor) {
    task_vec found = {0};
    VEC_PUSH(arena, &found, (struct task){.id = ancestor});
    add_descendants(arena, &found);
    return (task_vec){found.items + 1, found.count - 1, found.count - 1};
}

task_vec descendants_stop(struct arena *arena, const task_vec *processes) {
    task_vec found = {0};
    VEC_EACH (process, processes)
        if (is_still_there(process))
            VEC_PUSH(arena, &found, *process);
    // Until it is stopped, a process may start another.
    for (size_t stopped = 0, pass = 0; stopped < found.count && pass < STOP_PASSES_MAX; pass++) {
        for (; stopped < found.count; stopped++)
            kill(found.items[stopped].id, SIGSTOP);
        add_descendants(arena, &found);
    }
    return found;
}
