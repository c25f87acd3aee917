#include "server/judge/c_access.h"

#include "common/buffer.h"
#include "server/source/access_scan.h"
#include "server/source/c_accesses.h"
#include "server/source/names.h"
#include "server/source/words.h"

#include <ctype.h>

// The signs for an access, which add up.
enum {
    IS_CANDIDATE = 1,
    IS_SHARED = 4, // It is more than a local variable.
    HOLDS_COLUMN = 2,
    IS_AT_COLUMN = 12,
    HAS_LAST_NAME = 6,
    IS_THE_GLOBAL = 16,
    IS_THE_CALLEE = 32,
};

struct finder {
    const struct access_query *query;
    const struct source *source;
    uint32_t token; // At the column.
    struct str hint;
    struct str callee; // Empty if the frame made the access itself.
    bool is_in_macro;
};

// "ns::slots[2].count" as a key: "slots.count".
static struct str hint_key(struct buffer *key, struct str hint) {
    hint = str_after_last(hint, ':');
    for (size_t i = 0, depth = 0; i < hint.len; i++) {
        depth += hint.ptr[i] == '[';
        if (depth == 0)
            buffer_add_char(key, hint.ptr[i]);
        depth -= depth > 0 && hint.ptr[i] == ']';
    }
    return buffer_str(key);
}

// At its operator, its last member or that one's dot, or at an element's start or brackets.
static bool is_at_column(const struct finder *finder, const struct access *access) {
    const struct source *source = finder->source;
    uint32_t token = finder->token;
    uint32_t end = access->data.end;
    if (source_is(source, end, "[") && (token == access->expression.first || token == end ||
                                        token == source->accesses->partners[end]))
        return true;
    return token == access->sign || token + 1 == end ||
           (token + 2 == end && source_is(source, token, ". ->"));
}

static bool can_be_plain(const struct finder *finder, const struct access *access) {
    if (access->form == ACCESS_CALL)
        return false;
    if (finder->is_in_macro || finder->query->is_write)
        return finder->is_in_macro || access->form == ACCESS_WRITE;
    return access->form == ACCESS_READ || !source_is(finder->source, access->sign, "=");
}

static bool is_callee(const struct finder *finder, const struct access *access) {
    struct str name = source_text(finder->source, access->sign);
    struct str callee = finder->callee;
    if (str_eat(&callee, STR("operator"))) {
        callee = str_trim(callee);
        return str_equal(callee, name) ||
               (str_equal(callee, STR("[]")) && source_is(finder->source, access->data.end, "["));
    }
    if (access->form != ACCESS_CALL)
        return false;
    // Interceptors and builtins have prefixes, and TSan has its own names for atomics.
    return str_ends(callee, name) || str_ends(name, callee) ||
           (access->class == CLASS_ATOMIC && str_contains(callee, STR("atomic"))) ||
           (words_start("mem str", name) && words_occur("mem str", callee));
}

static int rate_call(const struct finder *finder, const struct access *access) {
    if (is_callee(finder, access))
        return access->is_source && finder->query->is_write
                   ? 0
                   : IS_THE_CALLEE + (access->is_source ? IS_CANDIDATE : 0);
    // A loop over a container, or a copy of one, calls what the source does not name.
    bool is_unnamed = access->form == ACCESS_READ && finder->token + 1 == access->data.end &&
                      !source_is(finder->source, finder->token + 1, "(");
    bool is_loop = words_start("begin end operator", finder->callee);
    return is_unnamed && is_loop && source_is(finder->source, access->data.first - 1, ":")
               ? IS_CANDIDATE
               : 0;
}

static int rate(const struct finder *finder, const struct access *access) {
    const struct source *source = finder->source;
    int score = finder->callee.len > 0 ? rate_call(finder, access) : can_be_plain(finder, access);
    if (score == 0)
        return 0;
    bool is_global = access->key.len > 0 && str_equal(access->key, finder->hint);
    bool has_last_name =
        access->key.len > 0 && str_equal(key_last(access->key), key_last(finder->hint));
    if (finder->is_in_macro && !has_last_name)
        return 0;
    bool is_local = access->form != ACCESS_CALL && access->data.end - access->data.first == 1 &&
                    !source_is(source, access->data.end, "[") &&
                    name_is_local(source, access->data.first);
    bool is_at = is_at_column(finder, access);
    if (is_local && !is_at)
        return score;
    // clang puts the read of `s[i]` and that of the pointer `s` at one column.
    return score + (is_local ? 0 : IS_SHARED) + IS_AT_COLUMN * is_at +
           HOLDS_COLUMN * span_holds(access->expression, finder->token) +
           (is_global ? IS_THE_GLOBAL : HAS_LAST_NAME * has_last_name);
}

// NULL if the best two touch different data.
static const struct access *choose(const struct finder *finder, struct access_range candidates) {
    const struct access *best = NULL;
    int best_score = 0;
    bool is_tied = false;
    for (size_t i = 0; i < candidates.count; i++) {
        const struct access *access = &candidates.items[i];
        int score = rate(finder, access);
        if (score > best_score) {
            best = access;
            best_score = score;
            is_tied = false;
        } else if (best && score == best_score) {
            is_tied |= !str_equal(access->key, best->key);
        }
    }
    return is_tied ? NULL : best;
}

// The innermost call that holds the column, or else the statement's part of its line.
static struct span expression_around(const struct finder *finder, struct access_range candidates,
                                     struct span statement) {
    const struct token *tokens = finder->source->tokens.items;
    struct span span = {finder->token, finder->token + 1};
    while (span.first > statement.first &&
           tokens[span.first - 1].line == tokens[finder->token].line)
        span.first--;
    while (span.end < statement.end && tokens[span.end].line == tokens[finder->token].line)
        span.end++;
    for (size_t i = 0; i < candidates.count; i++) {
        const struct access *access = &candidates.items[i];
        if (access->form == ACCESS_CALL && span_holds(access->expression, finder->token))
            span = access->expression;
    }
    return span;
}

static bool is_in_capitals(struct str name) {
    for (size_t i = 0; i < name.len; i++) {
        if (islower((unsigned char)name.ptr[i]))
            return false;
    }
    return true;
}

struct true_access c_access_find(const struct access_query *query) {
    const struct frame *frame = query->stack->frames.items[query->site];
    const struct attribution *attribution = &query->attributions[frame->index];
    uint32_t column = frame->rows ? frame->rows->access.column : frame->column;
    if (column == 0 || attribution->line == 0)
        return (struct true_access){0};
    struct source *source = code_source(query->code, attribution->file);
    if (!source)
        return (struct true_access){.extent = {.line = attribution->line, .column = column},
                                    .path = attribution->path,
                                    .file = attribution->file};
    SCOPED(buffer_release) struct buffer hint = {0};
    struct finder finder = {query, source,
                            token_at_column(source, attribution->line, column, &(bool){false}),
                            .hint = hint_key(&hint, query->hint)};
    if (finder.token == NO_TOKEN)
        return (struct true_access){0};
    if (query->site > 0) {
        const struct frame *callee = query->stack->frames.items[query->site - 1];
        finder.callee = query->attributions[callee->index].name.bare;
        finder.callee = finder.callee.len > 0 ? finder.callee : STR("??");
    }
    struct span statement = c_statement_at(source, finder.token);
    struct access_range candidates =
        accesses_in(accesses_of(query->code->arena, source), statement);
    // gcc reads a call's arguments at the function's name, but writes nothing there.
    finder.is_in_macro = finder.callee.len == 0 && source_is_name(source, finder.token) &&
                         source_is(source, finder.token + 1, "(") &&
                         (query->is_write || is_in_capitals(source_text(source, finder.token)));
    const struct access *access = choose(&finder, candidates);
    return true_access_at(
        query->code, attribution->file,
        access ? access->expression : expression_around(&finder, candidates, statement), access);
}
