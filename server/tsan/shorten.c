#include "server/tsan/shorten.h"

#include "common/limits.h"
#include "common/text.h"

#include <string.h>

enum { GROUP_MAX_BYTES = 256, UNGROUPED_MAX_BYTES = 64 << 10 };

// 1 for a bracket that opens, -1 for one that closes, and 0 for the signs in "operator<<" or "->".
static int bracket_at(struct str text, size_t at) {
    char c = text.ptr[at];
    if (c != '<' && c != '>')
        return (c == '(') - (c == ')');
    struct str before = str_slice(text, 0, at);
    if (str_ends(before, STR("-")) || str_ends(before, STR("operator<=")))
        return 0;
    str_eat_end(&before, (struct str){&c, 1});
    return str_ends(before, STR("operator")) ? 0 : c == '<' ? 1 : -1;
}

static void add_without_long_groups(struct buffer *out, struct str text) {
    size_t copied = 0;
    size_t opened = 0;
    size_t depth = 0;
    for (size_t at = 0; at < text.len; at++) {
        int bracket = bracket_at(text, at);
        if (bracket > 0 && depth++ == 0)
            opened = at + 1;
        if (bracket >= 0 || depth == 0 || --depth > 0)
            continue;
        bool is_module = text.ptr[opened] == '/';
        if (at - opened > GROUP_MAX_BYTES && !is_module) {
            buffer_add(out, str_slice(text, copied, opened));
            buffer_add(out, STR("..."));
            copied = at;
        }
    }
    buffer_add(out, str_slice(text, copied, text.len));
}

struct str name_shorten(struct buffer *scratch, struct str text) {
    if (text.len <= NAME_WHOLE_MAX_BYTES)
        return text;
    buffer_resize(scratch, 0);
    add_without_long_groups(scratch, text);
    if (scratch->len > UNGROUPED_MAX_BYTES) {
        size_t end = text_cut(text, text.len - NAME_WHOLE_MAX_BYTES / 2).len;
        buffer_resize(scratch, text_cut(buffer_str(scratch), NAME_WHOLE_MAX_BYTES / 4).len);
        buffer_format(scratch, "...%.*s", STR_ARG(str_slice(text, end, text.len)));
    }
    return buffer_str(scratch);
}

size_t stack_text_bytes(struct frame *const *frames, size_t count) {
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += ((const struct known_frame *)frames[i])->text.len;
    return bytes;
}

// How many frames one end may keep, counted from `first` in the direction of `step`.
static size_t end_len(struct frame *const *first, ptrdiff_t step, size_t count) {
    size_t len = 0;
    for (size_t bytes = 0; len < count && len < STACK_MAX_FRAMES / 4; len++) {
        bytes += stack_text_bytes(first + step * (ptrdiff_t)len, 1);
        if (bytes > STACK_MAX_BYTES / 4)
            break;
    }
    return len;
}

size_t stack_shorten(struct frame **frames, size_t count) {
    SCOPED(arena_release) struct arena scratch = {0};
    struct map seen = {0};
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (map_add(&scratch, &seen, MAP_KEY(frames[i]->index)))
            frames[kept++] = frames[i];
    }
    size_t inner = end_len(frames, 1, kept);
    size_t outer = end_len(frames + kept - 1, -1, kept - inner);
    memmove(frames + inner, frames + kept - outer, outer * sizeof(struct frame *));
    return inner + outer;
}
