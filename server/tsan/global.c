#include "server/tsan/global.h"

#include <ctype.h>
#include <inttypes.h>

// The number that follows `marker`, which ends in "0x".
static bool hex_after(struct str text, struct str marker, uint64_t *number) {
    size_t at = str_find_last(text, marker);
    if (at == STR_NOWHERE)
        return false;
    size_t end = at += marker.len;
    while (end < text.len && isxdigit((unsigned char)text.ptr[end]))
        end++;
    return str_to_u64(str_slice(text, at, end), 16, number);
}

// "Location is global 'totals' of size 16 at 0x55d000004040 (bank+0x4040)".
static struct global read_global(struct str header, uint64_t accessed) {
    if (!str_eat(&header, STR("Location is global '")))
        return (struct global){0};
    size_t name_end = str_find_last(header, STR("' "));
    struct global global = {.name = str_slice(header, 0, name_end)};
    if (str_equal(global.name, STR("<null>")) || str_equal(global.name, STR("??")))
        global.name = STR("");
    struct str rest = str_slice(header, name_end, header.len);
    uint64_t start = 0;
    if (hex_after(rest, STR(" at 0x"), &start) && hex_after(rest, STR("+0x"), &global.offset) &&
        accessed >= start) {
        global.module =
            str_slice(rest, str_find(rest, STR("(")) + 1, str_find_last(rest, STR("+0x")));
        global.offset += accessed - start;
    }
    return global;
}

struct global report_global(const struct log *log, const struct report *report) {
    uint64_t accessed = 0;
    for (uint32_t i = 0; i < report->section_count; i++) {
        const struct section *section = &report->sections[i];
        if (section->kind == SECTION_ACCESS && accessed == 0)
            hex_after(section->header, STR(" at 0x"), &accessed);
        if (section->kind == SECTION_LOCATION) {
            struct global global = read_global(section->header, accessed);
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
