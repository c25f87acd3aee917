#include "server/judge/reported.h"

#include "common/buffer.h"
#include "server/source/anchor.h"

#include <inttypes.h>

static bool read_number(struct str *text, int64_t *number) {
    struct str field = {0};
    uint64_t size = 0;
    str_next(text, ':', &field);
    bool is_negative = str_eat(&field, STR("-"));
    if (!str_to_u64(field, 10, &size) || size > INT32_MAX)
        return false;
    *number = is_negative ? -(int64_t)size : (int64_t)size;
    return true;
}

struct reported reported_read(struct str text) {
    struct reported reported = {.is_kept = str_eat_end(&text, STR("kept"))};
    for (struct str word; reported.count < REPORTED_LINES_MAX && str_next(&text, ' ', &word);) {
        int64_t line = 0;
        int64_t from = 0;
        int64_t to = 0;
        if (read_number(&word, &line) && read_number(&word, &from) && read_number(&word, &to) &&
            line >= 0)
            reported.lines[reported.count++] = (struct reported_line){(uint32_t)line, from, to};
    }
    return reported;
}

struct str reported_write(struct arena *arena, const struct reported *reported) {
    SCOPED(buffer_release) struct buffer text = {0};
    for (const struct reported_line *each = reported->lines;
         each < reported->lines + reported->count; each++)
        buffer_format(&text, "%u:%" PRId64 ":%" PRId64 " ", each->line, each->from, each->to);
    buffer_add(&text, reported->is_kept ? STR("kept") : STR(""));
    return arena_copy(arena, str_trim(buffer_str(&text)));
}

bool reported_has(const struct reported *reported, uint32_t line) {
    for (size_t i = 0; i < reported->count; i++) {
        if (reported->lines[i].line == line)
            return true;
    }
    return false;
}

void reported_add(struct reported *reported, const struct source *source, uint32_t first,
                  uint32_t line) {
    struct span span =
        source && line > 0 ? anchor_line_span(source, line) : (struct span){first, first};
    if (reported->count < REPORTED_LINES_MAX && !reported_has(reported, line))
        reported->lines[reported->count++] =
            (struct reported_line){line, (int64_t)span.first - first, (int64_t)span.end - first};
}

struct reported reported_follow(const struct reported *reported, const struct source *source,
                                uint32_t first) {
    struct reported followed = {0};
    int64_t count = (int64_t)source->tokens.count;
    for (const struct reported_line *each = reported->lines;
         each < reported->lines + reported->count; each++) {
        if (each->line == 0)
            reported_add(&followed, NULL, first, 0);
        // What stood on the access's own line may have been rewritten with it.
        bool is_own_line = each->from <= 0 && each->to > 0;
        int64_t at = first + (is_own_line ? 0 : each->from);
        int64_t end = first + (is_own_line ? 1 : each->to);
        for (at = at < 0 ? 0 : at; at < end && at < count; at++)
            reported_add(&followed, source, first, source->tokens.items[at].line);
    }
    return followed;
}
