#include "server/tsan/writer.h"

#include "server/tsan/frame.h"

#include <inttypes.h>

static void write_frame(struct buffer *out, const struct frame *frame, struct frame_texts *texts) {
    struct str *text = texts ? &texts->by_index[frame->index] : NULL;
    if (text && text->ptr) {
        buffer_add(out, *text);
        return;
    }
    size_t start = out->len;
    frame_write(out, frame);
    if (text)
        *text = arena_copy(texts->arena, str_slice(buffer_str(out), start, out->len));
}

static void write_section(struct buffer *out, const struct section *section,
                          struct frame_texts *texts) {
    if (section->header.len > 0) {
        bool is_hint = str_starts(section->header, STR("Hint: "));
        buffer_add(out, is_hint ? STR("    ") : STR("  "));
        buffer_add(out, section->header);
        buffer_add_char(out, '\n');
    }
    if (section->stack_lost)
        buffer_add(out, STR("    [failed to restore the stack]\n"));
    for (size_t i = 0; section->stack && i < section->stack->frames.count; i++) {
        const char digits[] = {(char)('0' + i / 10), (char)('0' + i % 10), ' '};
        buffer_add(out, STR("    #"));
        if (i < 100) // printf would be most of the cost of a report.
            buffer_add(out, (struct str){digits + (i < 10), sizeof(digits) - (i < 10)});
        else
            buffer_format(out, "%zu ", i);
        write_frame(out, section->stack->frames.items[i], texts);
        buffer_add_char(out, '\n');
    }
    buffer_add_char(out, '\n');
}

void report_write(struct buffer *out, const struct report *report) {
    report_write_with(out, report, NULL);
}

void report_write_with(struct buffer *out, const struct report *report, struct frame_texts *texts) {
    buffer_format(out, RULER "\nWARNING: ThreadSanitizer: %.*s", STR_ARG(report->kind));
    if (report->pid > 0)
        buffer_format(out, " (pid=%" PRIu32 ")", report->pid);
    buffer_add_char(out, '\n');
    for (uint32_t i = 0; i < report->section_count; i++)
        write_section(out, &report->sections[i], texts);
    if (report->cut_off)
        return;
    if (report->summary.len > 0)
        buffer_format(out, "SUMMARY: ThreadSanitizer: %.*s\n", STR_ARG(report->summary));
    buffer_add(out, STR(RULER "\n"));
}
