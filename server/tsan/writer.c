#include "server/tsan/writer.h"

#include "server/tsan/frame.h"

#include <inttypes.h>

static void write_section(struct buffer *out, const struct section *section) {
    if (section->header.len > 0) {
        bool is_hint = str_starts(section->header, STR("Hint: "));
        buffer_add(out, is_hint ? STR("    ") : STR("  "));
        buffer_add(out, section->header);
        buffer_add_char(out, '\n');
    }
    if (section->stack_lost)
        buffer_add(out, STR("    [failed to restore the stack]\n"));
    for (size_t i = 0; section->stack && i < section->stack->frames.count; i++) {
        buffer_format(out, "    #%zu ", i);
        frame_write(out, section->stack->frames.items[i]);
        buffer_add_char(out, '\n');
    }
    buffer_add_char(out, '\n');
}

void report_write(struct buffer *out, const struct report *report) {
    buffer_format(out, RULER "\nWARNING: ThreadSanitizer: %.*s", STR_ARG(report->kind));
    if (report->pid > 0)
        buffer_format(out, " (pid=%" PRIu32 ")", report->pid);
    buffer_add_char(out, '\n');
    for (uint32_t i = 0; i < report->section_count; i++)
        write_section(out, &report->sections[i]);
    if (report->cut_off)
        return;
    if (report->summary.len > 0)
        buffer_format(out, "SUMMARY: ThreadSanitizer: %.*s\n", STR_ARG(report->summary));
    buffer_add(out, STR(RULER "\n"));
}
