#include "server/source/access_marks.h"

#include "common/buffer.h"
#include "common/digest.h"
#include "server/source/anchor.h"
#include "server/source/renaming.h"
#include "server/source/words.h"

enum { MARK_DIGITS = 5, NAME_MARK_DIGITS = 4 };

static struct access_mark mark_of(char kind, struct str text) {
    struct access_mark mark = {{kind}};
    memcpy(mark.text + 1, digest_of(text).hex, MARK_DIGITS);
    return mark;
}

struct access_mark expression_mark(const struct source *source, const struct access *access) {
    SCOPED(buffer_release) struct buffer text = {0};
    struct span span = access->expression;
    for (uint32_t at = span.first; at < span.end && at - span.first < ANCHOR_MAX_TOKENS; at++) {
        if (!token_is_layout(source_text(source, at))) {
            buffer_add(&text, source_text(source, at));
            buffer_add_char(&text, ' ');
        }
    }
    return mark_of('e', buffer_str(&text));
}

struct access_mark function_mark(const struct definition *function) {
    SCOPED(buffer_release) struct buffer text = {0};
    buffer_format(&text, "%.*s %.*s", STR_ARG(function->scope), STR_ARG(function->name));
    return mark_of('f', buffer_str(&text));
}

struct access_mark data_mark(const struct access *access) {
    return mark_of('d', access->key);
}

struct access_mark name_mark(struct str name, bool is_field) {
    SCOPED(buffer_release) struct buffer text = {0};
    buffer_format(&text, "%s%.*s", is_field ? "." : "", STR_ARG(name));
    struct access_mark mark = mark_of('n', buffer_str(&text));
    mark.text[1 + NAME_MARK_DIGITS] = '\0';
    return mark;
}

bool access_is_whole(const struct access *access) {
    return access->key.len > 0 && access->whole == access;
}

bool access_reads_too(const struct source *source, const struct access *access) {
    if (access->form == ACCESS_WRITE && !source_is(source, access->sign, "= := <-"))
        return true;
    struct access_range inside = accesses_in(source->accesses, access->expression);
    for (size_t i = 0; i < inside.count; i++) {
        if (inside.items[i].whole == access &&
            !span_holds(access->data, inside.items[i].data.first))
            return true;
    }
    return false;
}

bool access_writes(const struct source *source, const struct access *access) {
    return access->form == ACCESS_WRITE ||
           (access->form == ACCESS_CALL && access->class == CLASS_MEMORY &&
            words_occur("set fill", source_text(source, access->sign)));
}

bool definition_is(const struct definition *definition, struct str scope, struct str name) {
    return definition && str_equal(definition->name, name) && str_equal(definition->scope, scope);
}
