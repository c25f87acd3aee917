#include "server/symbolize_command/line.h"

#include "common/limits.h"
#include "server/symbolize_command/folded.h"
#include "server/symbolize_command/names.h"
#include "server/symbols/frames.h"
#include "server/tsan/frame.h"

#include <ctype.h>
#include <inttypes.h>

#define UNKNOWN "[unknown]"

static struct str from(struct str text, size_t start) {
    return str_slice(text, start, text.len);
}

// Splits the line around `subject`, which is a part of it.
static void set_subject(struct input_line *line, enum line_kind kind, struct str subject) {
    size_t start = (size_t)(subject.ptr - line->text.ptr);
    line->kind = kind;
    line->before = str_slice(line->text, 0, start);
    line->after = from(line->text, start + subject.len);
}

static bool read_address(struct input_line *line) {
    struct str word = str_trim(line->text);
    struct str digits = word;
    str_eat(&digits, STR("0x"));
    if (!str_to_u64(digits, 16, &line->question.address))
        return false;
    set_subject(line, LINE_ADDRESS, word);
    return true;
}

// `docker build` puts "#12 3.45 " before each line. No function starts with a digit.
static bool starts_with_time(struct str text) {
    return text.len > 0 && isdigit((unsigned char)text.ptr[0]) && !str_starts(text, STR("0x"));
}

// A CI system's prefix may hold a "#" too, so the last numbered one before the frame counts.
static bool read_frame(struct input_line *line) {
    struct str text = str_trim(line->text);
    for (size_t at = text.len;
         (at = str_find_last(str_slice(text, 0, at), STR("#"))) != STR_NOWHERE;) {
        struct str rest = from(text, at + 1);
        struct str digits = {0};
        if (!str_next(&rest, ' ', &digits) || !str_to_u64(digits, 10, &line->number) ||
            starts_with_time(rest))
            continue;
        rest.len = frame_len(rest);
        if (rest.len == 0 || !frame_read(rest, &line->frame))
            return false;
        set_subject(line, LINE_FRAME,
                    str_slice(text, at, (size_t)(rest.ptr - text.ptr) + rest.len));
        line->question.address = line->frame.offset;
        return true;
    }
    return false;
}

// The address follows the event's name and its colon, or starts the line.
static bool eat_sample_address(struct str *text, uint64_t *address) {
    size_t colon = str_find_last(*text, STR(": "));
    struct str digits = {0};
    *text = str_trim(colon == STR_NOWHERE ? *text : from(*text, colon + 1));
    return str_next(text, ' ', &digits) && str_to_u64(digits, 16, address) && text->len > 0;
}

static bool read_sample(struct arena *arena, struct input_line *line,
                        const struct input_line *previous) {
    struct question *question = &line->question;
    struct str text = str_trim(line->text);
    size_t module =
        str_find_last(text, str_ends(text, STR(UNKNOWN " (" UNKNOWN ")")) ? STR(" (") : STR(" (/"));
    struct str symbol = str_slice(text, 0, module);
    if (module == STR_NOWHERE || !str_ends(text, STR(")")) ||
        !eat_sample_address(&symbol, &question->address))
        return false;
    set_subject(line, LINE_SAMPLE, symbol);
    line->frame.module = str_slice(text, module + 2, text.len - 1);
    bool is_in_chain = str_starts(line->text, STR("\t"));
    // Callers are listed by their return addresses, which may be on the next line of source.
    bool is_caller = is_in_chain && previous && str_starts(previous->text, STR("\t"));
    if (str_equal(symbol, STR(UNKNOWN))) {
        line->kind = LINE_UNKNOWN_SAMPLE;
        bool has_file = str_starts(line->frame.module, STR("/"));
        question->kind = is_in_chain && has_file ? QUESTION_FILE_OFFSET : QUESTION_LOADED;
        question->address -= is_caller;
        return true;
    }
    size_t plus = str_find_last(symbol, STR("+0x"));
    question->has_symbol_offset =
        plus != STR_NOWHERE && str_to_u64(from(symbol, plus + 3), 16, &question->symbol_offset);
    if (question->has_symbol_offset) {
        line->symbol_offset = from(symbol, plus);
        symbol.len = plus;
    }
    line->frame.symbol = question->symbol = symbol_from_perf(arena, symbol);
    is_caller &= question->symbol_offset > 0;
    question->address -= is_caller;
    question->symbol_offset -= is_caller;
    return symbol.len > 0;
}

struct input_line input_line_read(struct arena *arena, struct str text,
                                  const struct input_line *previous) {
    struct input_line line = {.text = text};
    if (text.len <= LINE_MAX_BYTES) {
        if (read_address(&line) || read_frame(&line))
            return line;
        line = (struct input_line){.text = text};
        if (read_sample(arena, &line, previous))
            return line;
    }
    line = (struct input_line){.text = text};
    struct str stack = folded_stack_of(text);
    if (stack.len > 0)
        set_subject(&line, LINE_FOLDED, stack);
    return line;
}

// A line that becomes several ends each with a line break, even if it had none.
static void end_line(const struct input_line *line, bool is_last, struct buffer *out) {
    buffer_add(out, is_last                              ? line->after
                    : str_ends(line->after, STR("\r\n")) ? STR("\r\n")
                                                         : STR("\n"));
}

static void write_frame(struct arena *arena, const struct input_line *line,
                        struct numbering *numbering, struct buffer *out) {
    bool gains = line->answer && frame_gains(&line->frame, line->answer);
    size_t count = gains ? line->answer->places.count : 1;
    if (line->number == 0)
        *numbering = (struct numbering){0};
    // Other output can look like a frame, as "fixed #12 in cart.ml:4" does, and keeps its number.
    bool is_in_stack = line->frame.module.len > 0 || line->number == numbering->next;
    uint64_t shift = is_in_stack ? numbering->added : 0;
    if (is_in_stack)
        *numbering = (struct numbering){.next = line->number + 1, .added = shift + count - 1};
    for (size_t i = 0; i < count; i++) {
        struct frame frame =
            gains ? frame_at(&line->frame, &line->answer->places.items[i]) : line->frame;
        frame.symbol = name_for_log(arena, frame.symbol, line->answer,
                                    (struct line_row){frame.file, frame.line, 0});
        if (!gains && shift == 0 && str_equal(frame.symbol, line->frame.symbol)) {
            names_write_text(arena, line->text, out);
            return;
        }
        names_write_text(arena, line->before, out);
        buffer_format(out, "#%" PRIu64 " ", line->number + shift + i);
        frame_write(out, &frame);
        end_line(line, i + 1 == count, out);
    }
}

static void write_position(const struct code_place *place, bool is_absolute, struct buffer *out) {
    buffer_add_char(out, ' ');
    if (is_absolute && place->directory.len > 0)
        buffer_format(out, "%.*s/", STR_ARG(place->directory));
    buffer_add(out, place->file.len > 0 ? place->file : STR("??"));
    buffer_format(out, ":%" PRIu32, place->line);
    if (place->column > 0)
        buffer_format(out, ":%" PRIu32, place->column);
}

// The position goes last, where the tools that fold perf's output do not look. A closure is named
// by its first line, so that all of its samples add up.
static void write_sample(struct arena *arena, const struct input_line *line, struct buffer *out) {
    const struct answer *answer = line->answer;
    const struct code_place unknown = {.symbol = line->frame.symbol};
    const struct code_place *place = answer && answer->places.count > 0
                                         ? &answer->places.items[answer->places.count - 1]
                                         : &unknown;
    struct str name = name_for_profile(arena, place->symbol, answer);
    bool is_new =
        line->kind == LINE_UNKNOWN_SAMPLE ? name.len > 0 : !str_equal(name, place->symbol);
    if (!is_new) {
        buffer_add(out, str_slice(line->text, 0, line->text.len - line->after.len));
    } else {
        buffer_add(out, line->before);
        buffer_add(out, name);
        buffer_add(out, line->symbol_offset);
    }
    size_t end = str_find_last(line->after, STR(")")) + 1;
    buffer_add(out, str_slice(line->after, 0, end));
    if (place->line > 0)
        write_position(place, false, out);
    buffer_add(out, from(line->after, end));
}

static void write_address(struct arena *arena, const struct input_line *line, struct buffer *out) {
    const struct code_place unknown = {0};
    size_t count = line->answer->places.count;
    size_t i = 0;
    do {
        const struct code_place *place = count > 0 ? &line->answer->places.items[i] : &unknown;
        struct str name = i + 1 == count && line->answer->full_name.len > 0
                              ? line->answer->full_name
                              : name_for_log(arena, place->symbol, line->answer,
                                             (struct line_row){place->file, place->line, 0});
        buffer_add(out, str_slice(line->text, 0, line->text.len - line->after.len));
        buffer_add_char(out, ' ');
        buffer_add(out, name.len > 0 ? name : STR("??"));
        write_position(place, true, out);
        buffer_add(out, ++i < count ? STR(" (inlined)") : STR(""));
        end_line(line, i >= count, out);
    } while (i < count);
}

void input_line_write(struct arena *arena, const struct input_line *line,
                      struct numbering *numbering, struct buffer *out) {
    if (line->kind == LINE_FRAME)
        write_frame(arena, line, numbering, out);
    else if (line->kind == LINE_SAMPLE || line->kind == LINE_UNKNOWN_SAMPLE)
        write_sample(arena, line, out);
    else if (line->kind == LINE_ADDRESS && line->answer)
        write_address(arena, line, out);
    else
        names_write_text(arena, line->text, out);
}
