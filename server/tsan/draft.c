#include "server/tsan/draft.h"

#include "server/tsan/frame.h"
#include "server/tsan/shorten.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct draft *draft_create(void) {
    return allocated(calloc(1, sizeof(struct draft)));
}

void draft_release(struct draft **draft) {
    if (*draft) {
        buffer_release(&(*draft)->wrapped);
        buffer_release(&(*draft)->stray);
        buffer_release(&(*draft)->shortened);
    }
    free(*draft);
    *draft = NULL;
}

size_t draft_memory_bytes(const struct draft *draft) {
    return sizeof(*draft) + draft->wrapped.capacity + draft->stray.capacity +
           draft->shortened.capacity;
}

void draft_start(struct draft *draft, struct stacks *stacks, size_t report) {
    draft->stacks = stacks;
    draft->report = report;
    draft->rulers = 0;
    draft->is_interrupted = draft->after_blank = draft->has_frames = false;
    draft->is_full = draft->has_shortened_stack = draft->is_stack_shortened = false;
    draft->text_bytes = draft->frame_bytes = 0;
    draft->section_count = draft->access_count = draft->frame_count = draft->next_number = 0;
    draft->stray.len = draft->wrapped.len = 0;
}

static struct section *last_section(struct draft *draft) {
    return draft->section_count > 0 ? &draft->sections[draft->section_count - 1] : NULL;
}

static struct known_frame *last_frame(const struct draft *draft) {
    return draft->frame_count > 0 ? (struct known_frame *)draft->frames[draft->frame_count - 1]
                                  : NULL;
}

static void note_own_line(struct draft *draft) {
    draft->rulers = 0;
    draft->is_interrupted = draft->after_blank = false;
    draft->stray.len = draft->wrapped.len = 0;
}

static void shorten_stack(struct draft *draft) {
    draft->frame_count = stack_shorten(draft->frames, draft->frame_count);
    draft->frame_bytes = stack_text_bytes(draft->frames, draft->frame_count);
    draft->has_shortened_stack = draft->is_stack_shortened = true;
}

static void end_stack(struct draft *draft) {
    if (draft->is_stack_shortened)
        shorten_stack(draft);
    if (draft->frame_count > 0 && !draft->is_full) {
        draft->sections[draft->section_count - 1].stack =
            stacks_add(draft->stacks, draft->frames, draft->frame_count);
        draft->has_frames = true;
        draft->text_bytes += draft->frame_bytes;
    }
    draft->frame_count = draft->frame_bytes = draft->next_number = 0;
    draft->is_stack_shortened = false;
}

// If the report goes on, half a frame at the end of a stack was other output. But people paste
// stacks without their files and modules.
static void drop_half_frame(struct draft *draft) {
    const struct known_frame *last = last_frame(draft);
    if (draft->frame_count < 2 || last->is_whole)
        return;
    const struct known_frame *callee = (struct known_frame *)draft->frames[draft->frame_count - 2];
    struct str text = last->text;
    bool is_name = str_contains(text, STR(" "))
                       ? str_contains(text, STR("::")) &&
                             (str_ends(text, STR(")")) || str_ends(text, STR(") const")))
                       : str_contains(text, STR("::")) || str_contains(text, STR("_")) ||
                             str_ends(text, STR(")"));
    if (callee->is_whole && !is_name)
        draft->frame_count--;
}

static void add_section(struct draft *draft, struct str header, enum section_kind kind) {
    drop_half_frame(draft);
    end_stack(draft);
    header = name_shorten(&draft->shortened, header);
    draft->text_bytes += header.len;
    draft->is_full |=
        draft->section_count == REPORT_MAX_SECTIONS || draft->text_bytes > REPORT_MAX_BYTES;
    if (!draft->is_full)
        draft->sections[draft->section_count++] =
            (struct section){.header = arena_copy(draft->stacks->arena, header), .kind = kind};
}

static void keep_indented_stray(struct draft *draft) {
    if (draft->stray.len > 0 && draft->stray_is_indented)
        add_section(draft, buffer_str(&draft->stray), SECTION_OTHER);
    draft->stray.len = 0;
}

static bool awaits_stack(struct draft *draft) {
    const struct section *section = last_section(draft);
    if (!section || draft->frame_count > 0 || section->stack_lost)
        return false;
    // A header that other output tore has lost its colon.
    return section->kind == SECTION_ACCESS || str_ends(section->header, STR(":")) ||
           (draft->stray.len == 0 && !draft->after_blank);
}

// Makes the last section one that can take a new stack.
static void begin_stack(struct draft *draft) {
    if (awaits_stack(draft))
        return;
    // Before the first section, only the indentation tells a header from other output.
    if (draft->stray.len > 0 && (draft->stray_is_indented || draft->section_count > 0))
        add_section(draft, buffer_str(&draft->stray), SECTION_OTHER);
    else
        add_section(draft, STR(""), draft->access_count > 0 ? SECTION_OTHER : SECTION_STACK);
}

// Drops "#3 " from the front of `*line`, or the link that GitHub makes of it. llvm-symbolizer
// numbers the calls that were inlined into that frame "#3.1 ", "#3.2 ".
static bool eat_number(struct str *line, uint64_t *number, bool *is_inlined) {
    size_t at = 1;
    if (line->len == 0 || line->ptr[0] != '#') {
        if (!str_starts(*line, STR("https://")))
            return false;
        struct str link = str_slice(*line, 0, str_find(*line, STR(" ")));
        at = link.len - str_after_last(link, '/').len;
    }
    size_t start = at;
    for (*number = 0; at < line->len && at < start + 6 && isdigit((unsigned char)line->ptr[at]);)
        *number = *number * 10 + (uint64_t)(line->ptr[at++] - '0');
    *is_inlined = at > start && at < line->len && line->ptr[at] == '.' && at + 1 < line->len &&
                  isdigit((unsigned char)line->ptr[at + 1]);
    for (at += *is_inlined; *is_inlined && at < line->len && isdigit((unsigned char)line->ptr[at]);)
        at++;
    size_t end = at;
    while (at < line->len && (line->ptr[at] == ' ' || line->ptr[at] == '\t'))
        at++;
    *line = (struct str){line->ptr + at, line->len - at};
    return end > start && at > end && line->len > 0;
}

static void push_frame(struct draft *draft, struct known_frame *known, uint64_t number) {
    const struct known_frame *last = last_frame(draft);
    if (last && !last->is_whole && number + 1 == draft->next_number)
        draft->frame_count--; // That was other output which began like this frame.
    else if (!last || number < draft->next_number)
        begin_stack(draft);
    if (draft->frame_count == STACK_MAX_FRAMES || draft->frame_bytes > STACK_MAX_BYTES)
        shorten_stack(draft);
    draft->frames[draft->frame_count++] = &known->frame;
    draft->frame_bytes += known->text.len;
    draft->next_number = number + 1;
    draft->may_be_wrapped = true;
    note_own_line(draft);
}

static bool fits(struct draft *draft, uint64_t number, bool is_whole, bool is_doubtful) {
    if (number == draft->next_number)
        return is_whole || (!is_doubtful && (draft->frame_count > 0 || awaits_stack(draft)));
    if (!is_whole || is_doubtful || draft->rulers > 0 || draft->is_interrupted)
        return false;
    const struct known_frame *last = last_frame(draft);
    bool replaces_last = last && !last->is_whole && number + 1 == draft->next_number;
    return number == 0 || number > draft->next_number || replaces_last;
}

bool draft_take_frame(struct draft *draft, struct str *line, bool is_doubtful) {
    struct str text = *line;
    uint64_t number = 0;
    bool is_inlined = false;
    if (!eat_number(&text, &number, &is_inlined))
        return false;
    struct known_frame *known = stacks_find_frame(draft->stacks, last_frame(draft), text);
    struct str own = known ? text : str_slice(text, 0, frame_len(text));
    if (!known && str_contains(own, STR("ThreadSanitizer:")))
        return false; // The frame was cut short, and another message follows on its line.
    struct str kept = known ? own : name_shorten(&draft->shortened, own);
    bool is_whole = known ? known->is_whole : frame_read(kept, &(struct frame){0});
    if (!fits(draft, number, is_whole, is_doubtful))
        return false;
    push_frame(draft, known ? known : stacks_add_frame(draft->stacks, kept), number);
    draft->next_number -= is_inlined;
    *line = (struct str){text.ptr + own.len, text.len - own.len};
    return true;
}

bool draft_take_header(struct draft *draft, struct str header, enum section_kind kind) {
    if (kind == SECTION_ACCESS) {
        size_t place = str_starts(header, STR("Previous ")) ? 1 : 0;
        if (draft->access_count > place)
            return false;
        draft->access_count = place + 1;
    }
    keep_indented_stray(draft);
    add_section(draft, header, kind);
    note_own_line(draft);
    return true;
}

void draft_take_lost_stack(struct draft *draft) {
    begin_stack(draft);
    draft->sections[draft->section_count - 1].stack_lost |= !draft->is_full;
    note_own_line(draft);
}

static bool has_file(struct str text) {
    struct frame frame = {0};
    return frame_read(text, &frame) && (frame.file.len > 0 || str_contains(text, STR(" <null> ")));
}

// True once the lines since the last frame have completed it.
static bool unwrap_frame(struct draft *draft, struct str text, bool is_indented) {
    enum { WRAPPED_MAX_BYTES = 4 << 10, OFFSET_MAX_BYTES = 20 };
    const struct known_frame *last = last_frame(draft);
    struct buffer *wrapped = &draft->wrapped;
    if (!last || last->frame.module.len > 0 || !draft->may_be_wrapped || draft->after_blank ||
        last->text.len + wrapped->len + text.len > WRAPPED_MAX_BYTES)
        return false;
    if (wrapped->len == 0)
        buffer_add(wrapped, last->text);
    size_t joint = wrapped->len;
    buffer_add(wrapped, text);
    size_t near = joint > OFFSET_MAX_BYTES ? joint - OFFSET_MAX_BYTES : 0;
    bool is_last = str_contains(text, STR(")")) &&
                   str_contains(str_slice(buffer_str(wrapped), near, wrapped->len), STR("+0x"));
    // The break may have taken the place of a space.
    if (is_indented || (is_last && (text.ptr[0] == '(' || !has_file(buffer_str(wrapped))))) {
        buffer_resize(wrapped, joint);
        buffer_format(wrapped, " %.*s", STR_ARG(text));
    }
    if (!is_last)
        return false;
    draft->may_be_wrapped = false;
    struct str whole = str_slice(buffer_str(wrapped), 0, frame_len(buffer_str(wrapped)));
    struct frame frame = {0};
    if (!frame_read(whole, &frame) || frame.module.len == 0)
        return false;
    draft->frame_bytes += whole.len;
    draft->frames[draft->frame_count - 1] = &stacks_add_frame(draft->stacks, whole)->frame;
    note_own_line(draft);
    return true;
}

void draft_take_stray(struct draft *draft, struct str text, size_t gap) {
    if (text.len == 0) {
        draft->after_blank = true;
        return;
    }
    // What holds a frame that did not fit is neither a header nor the rest of the last frame.
    if (str_contains(text, STR("#")) || unwrap_frame(draft, text, gap > draft->prefix.gap))
        return;
    bool starts_section = draft->after_blank || draft->section_count == 0;
    bool is_indented = starts_section && gap == draft->prefix.gap + 2 &&
                       isalpha((unsigned char)text.ptr[0]) && draft->rulers == 0 &&
                       !draft->is_interrupted && !awaits_stack(draft);
    bool has_better = draft->stray.len > 0 && draft->stray_is_indented;
    if (is_indented || (!has_better && text.len > 1 && str_ends(text, STR(":")))) {
        // The limit is for TSan's sections: a report that was cut off must not fail on what
        // follows.
        if (draft->section_count < REPORT_MAX_SECTIONS / 2)
            keep_indented_stray(draft);
        buffer_resize(&draft->stray, 0);
        buffer_add(&draft->stray, name_shorten(&draft->shortened, text));
        draft->stray_is_indented = is_indented;
    }
}

void draft_finish(struct draft *draft, struct report *report) {
    if (!report->cut_off) {
        drop_half_frame(draft);
        keep_indented_stray(draft);
    }
    end_stack(draft);
    report->cut_off |= draft->is_full;
    report->section_count = (uint32_t)draft->section_count;
    report->sections = ARENA_NEW(draft->stacks->arena, struct section, draft->section_count);
    memcpy(report->sections, draft->sections, draft->section_count * sizeof(struct section));
}
