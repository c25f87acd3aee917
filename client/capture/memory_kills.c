#include "client/capture/memory_kills.h"

#include "common/file.h"
#include "common/path.h"

enum { FILE_MAX_BYTES = 64 << 10 };

static struct str read_below(struct arena *arena, const char *root, struct str path) {
    struct str text;
    struct error missing;
    return file_read(arena, arena_format(arena, "%s%.*s", root, STR_ARG(path)).ptr, FILE_MAX_BYTES,
                     &text, &missing)
               ? text
               : STR("");
}

// The nearest group that counts. A container sees only the end of its group's path.
static uint64_t count_in(struct arena *arena, const char *root, const char *mount, struct str group,
                         const char *file) {
    for (;; group = path_parent(group)) {
        struct str text =
            read_below(arena, root, arena_format(arena, "%s%.*s/%s", mount, STR_ARG(group), file));
        uint64_t count;
        for (struct str line; str_next(&text, '\n', &line);)
            if (str_eat(&line, STR("oom_kill ")) && str_to_u64(line, 10, &count))
                return count;
        if (group.len == 0)
            return 0;
    }
}

uint64_t memory_kills_count(const char *root) {
    SCOPED(arena_release) struct arena arena = {0};
    struct str groups = read_below(&arena, root, STR("/proc/self/cgroup")), unified = {0};
    for (struct str line, number, controllers; str_next(&groups, '\n', &line);) {
        if (!str_next(&line, ':', &number) || !str_next(&line, ':', &controllers))
            continue;
        if (str_contains(controllers, STR("memory")))
            return count_in(&arena, root, "/sys/fs/cgroup/memory", line, "memory.oom_control");
        if (controllers.len == 0)
            unified = line;
    }
    return count_in(&arena, root, "/sys/fs/cgroup", unified, "memory.events");
}
