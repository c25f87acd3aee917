#include "server/tsan/global.h"

#include <inttypes.h>

// "Location is global 'totals' of size 16 at 0x55d000004040 (bank+0x4048)". The address is the
// variable's, and the offset that of the byte which was accessed.
static struct global read_global(struct str header) {
    if (!str_eat(&header, STR("Location is global '")))
        return (struct global){0};
    size_t name_end = str_find_last(header, STR("' "));
    struct global global = {.name = str_slice(header, 0, name_end)};
    if (str_equal(global.name, STR("<null>")) || str_equal(global.name, STR("??")))
        global.name = STR("");
    struct str rest = str_slice(header, name_end, header.len);
    size_t plus = str_find_last(rest, STR("+0x"));
    struct str offset = str_slice(rest, plus, str_find_last(rest, STR(")")));
    if (str_eat(&offset, STR("+0x")) && str_to_u64(offset, 16, &global.offset))
        global.module = str_slice(rest, str_find(rest, STR("(")) + 1, plus);
    return global;
}

struct global report_global(const struct log *log, const struct report *report) {
    for (uint32_t i = 0; i < report->section_count; i++) {
        if (report->sections[i].kind == SECTION_LOCATION) {
            struct global global = read_global(report->sections[i].header);
            global.program = log->inputs.items[report->input].program;
            return global;
        }
    }
    return (struct global){0};
}

struct str global_key(struct arena *arena, struct global global) {
    return arena_format(arena, "%d %" PRIx64 " %.*s", global.program, global.offset,
                        STR_ARG(global.module));
}

struct str report_variable(const struct log *log, const struct report *report) {
    struct global global = report_global(log, report);
    if (log->variables.entries.count == 0)
        return global.name;
    SCOPED(arena_release) struct arena scratch = {0};
    const char *told = map_get(&log->variables, global_key(&scratch, global));
    return told ? str_from(told) : global.name;
}
