#include "client/capture/events.h"

#include "common/file.h"
#include "common/test_tracker.h"

#include <string.h>

enum { EVENTS_MAX_BYTES = 64 << 20 };

struct timeline {
    period_vec periods; // First, for events.timelines. One from the start, and one for each event.
    struct test_tracker tracker;
    struct test *inherited; // What its parent ran at the fork, until it runs cases itself.
};

static struct timeline *timeline_of(struct arena *arena, struct events *events, int32_t pid) {
    struct map_entry *entry = map_entry(arena, &events->timelines, MAP_KEY(pid));
    if (!entry->value) {
        struct timeline *timeline = entry->value = ARENA_NEW(arena, struct timeline, 1);
        timeline->tracker = (struct test_tracker){.arena = arena, .is_one_process = true};
        VEC_PUSH(arena, &timeline->periods,
                 (struct period){0, test_tracker_current(&timeline->tracker)});
    }
    return entry->value;
}

static void read_fork(struct arena *arena, struct events *events, const struct probe_event *event) {
    const struct timeline *parent = timeline_of(arena, events, event->parent_pid);
    struct timeline *child = timeline_of(arena, events, event->pid);
    // With a pid that was used before, two forks share a log.
    if (event->position >= parent->periods.count || child->periods.count > 1 || child->inherited) {
        child->periods.count = 0;
        return;
    }
    struct test *test = parent->periods.items[event->position].test;
    child->inherited = child->periods.items[0].test = test;
    if (test->seed.len > 0)
        test_tracker_read(&child->tracker, &(struct output_line){.kind = OUTPUT_SEED,
                                                                 .told_by = test->seed_told_by,
                                                                 .text = test->seed});
}

// OUnit's first shard repeats the lines of the others, a little later.
static bool is_own_line(const struct output_line *line, struct str path) {
    return line->told_by != TOLD_BY_OUNIT || str_ends(line->group, STR("#00")) ||
           (line->group.len > 0 && str_contains(path, line->group));
}

static void read_output(struct arena *arena, struct timeline *timeline,
                        const struct probe_event *event, struct str text) {
    struct str first = STR("");
    str_next(&text, '\0', &first);
    struct output_line line;
    if (event->type == EVENT_REDIRECTION)
        test_tracker_redirect(&timeline->tracker, first, text);
    else if (output_line_read(first, &line) && is_own_line(&line, text))
        test_tracker_read(&timeline->tracker, &line);
    struct test *test = test_tracker_current(&timeline->tracker);
    if (test->cases.count > 0 || timeline->tracker.suite_count > 0)
        timeline->inherited = NULL;
    if (timeline->periods.count > 0)
        VEC_PUSH(
            arena, &timeline->periods,
            (struct period){event->position, timeline->inherited ? timeline->inherited : test});
}

static void read_launch(struct arena *arena, struct launch *launch, enum probe_event_type type,
                        struct str text) {
    if (type == EVENT_INPUT)
        launch->input = arena_copy(arena, text);
    else if (type == EVENT_ARGUMENT)
        VEC_PUSH(arena, &launch->arguments, arena_copy(arena, text));
    else if (type == EVENT_VARIABLE)
        VEC_PUSH(arena, &launch->variables, arena_copy(arena, text));
    else if (type == EVENT_CRAM_COMMANDS)
        launch->cram_commands = arena_copy(arena, text);
    for (struct str word; type == EVENT_CTEST_COMMAND && str_next(&text, '\0', &word);)
        VEC_PUSH(arena, &launch->ctest_command, arena_copy(arena, word));
}

struct events events_read(struct arena *arena, const struct process *process) {
    struct events events = {0};
    struct str bytes;
    struct error unreadable;
    if (!file_read(arena, arena_format(arena, "%s" PROBE_EVENTS, process->stem.ptr).ptr,
                   EVENTS_MAX_BYTES, &bytes, &unreadable))
        return events;
    timeline_of(arena, &events, process->record.pid);
    for (struct probe_event event; bytes.len >= sizeof event;) {
        memcpy(&event, bytes.ptr, sizeof event);
        struct str text = str_slice(bytes, sizeof event, sizeof event + event.length);
        if (text.len < event.length)
            break;
        bytes = str_slice(bytes, sizeof event + text.len, bytes.len);
        if (event.type < EVENT_FORK)
            read_launch(arena, &events.launch, event.type, text);
        else if (event.type == EVENT_FORK)
            read_fork(arena, &events, &event);
        else
            read_output(arena, timeline_of(arena, &events, event.pid), &event, text);
    }
    MAP_EACH (entry, &events.timelines) {
        struct timeline *timeline = entry->value;
        events.suite_count += timeline->tracker.suite_count;
        test_tracker_release(&timeline->tracker);
    }
    if (bytes.len > 0 || process->record.has_lost_events)
        events.timelines = (struct map){0};
    return events;
}

const period_vec *events_of_log(const struct events *events, const struct process *process,
                                struct str log) {
    // Under another name, as with log_suffix, the probe has not seen the log's length.
    uint64_t number;
    if (!str_eat(&log, process->stem) || !str_eat(&log, STR(PROBE_LOG ".")) ||
        !str_to_u64(log, 10, &number))
        return NULL;
    int32_t pid = (int32_t)number;
    return map_get(&events->timelines, MAP_KEY(pid));
}

struct str launch_variable(const struct launch *launch, const char *assignment) {
    VEC_EACH (variable, &launch->variables) {
        struct str value = *variable;
        if (str_eat(&value, str_from(assignment)))
            return value;
    }
    return STR("");
}
