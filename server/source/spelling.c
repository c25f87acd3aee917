#include "server/source/spelling.h"

#include "common/text.h"
#include "server/source/lexer.h"

enum { SPELLING_MAX_BYTES = 120 };

// A word is cut short and made printable, so the token is read again.
static struct str token_spelling(const struct source *source, uint32_t position) {
    struct lexer lexer = {.text = source->text,
                          .is_ocaml = source->is_ocaml,
                          .at = source->tokens.items[position].offset};
    struct str token = {0};
    lexer_next(&lexer, &token, &(uint32_t){0});
    return token;
}

static size_t line_offset(const struct source *source, size_t offset) {
    const char *newline = memrchr(source->text.ptr, '\n', offset);
    if (newline)
        return (size_t)(newline - source->text.ptr) + 1;
    return str_starts(source->text, STR(BYTE_ORDER_MARK)) ? STR(BYTE_ORDER_MARK).len : 0;
}

static uint32_t column_at(const struct source *source, size_t offset) {
    uint32_t column = 1;
    for (size_t at = line_offset(source, offset); at < offset; column++) {
        size_t len = text_char_len(str_slice(source->text, at, offset));
        at += len > 0 ? len : 1;
    }
    return column;
}

struct extent span_extent(const struct source *source, struct span span) {
    const struct token *first = &source->tokens.items[span.first];
    const struct token *last = &source->tokens.items[span.end - 1];
    struct str text = token_spelling(source, span.end - 1);
    struct extent extent = {first->line, column_at(source, first->offset), last->line,
                            column_at(source, last->offset + text.len)};
    for (size_t i = 0; i < text.len; i++)
        extent.end_line += text.ptr[i] == '\n';
    return extent;
}

struct str span_spelling(struct arena *arena, const struct source *source, struct span span) {
    SCOPED(buffer_release) struct buffer text = {0};
    const char *end = NULL;
    for (uint32_t at = span.first; at < span.end && text.len <= SPELLING_MAX_BYTES; at++) {
        struct str token = token_spelling(source, at);
        if (end && token.ptr != end)
            buffer_add_char(&text, ' ');
        text_add_valid(&text, text_cut(token, SPELLING_MAX_BYTES + sizeof(uint32_t)));
        end = token.ptr + token.len;
    }
    for (size_t i = 0; i < text.len; i++) {
        if ((unsigned char)text.ptr[i] < ' ')
            text.ptr[i] = ' ';
    }
    struct str cut = text_cut(buffer_str(&text), SPELLING_MAX_BYTES);
    return arena_format(arena, "%.*s%s", STR_ARG(cut), cut.len < text.len ? "..." : "");
}

uint32_t token_at_column(const struct source *source, uint32_t line, uint32_t column,
                         bool *is_at_start) {
    const struct token *tokens = source->tokens.items;
    uint32_t at = source_line_start(source, line);
    *is_at_start = false;
    if (column == 0 || at == source->tokens.count || tokens[at].line != line)
        return NO_TOKEN;
    size_t offset = line_offset(source, tokens[at].offset) + column - 1;
    while (at + 1 < source->tokens.count && tokens[at + 1].line == line &&
           tokens[at + 1].offset <= offset)
        at++;
    if (offset < tokens[at].offset || offset >= tokens[at].offset + token_spelling(source, at).len)
        return NO_TOKEN;
    *is_at_start = offset == tokens[at].offset;
    return at;
}
