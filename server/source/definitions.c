#include "server/source/definitions.h"

#include "server/source/words.h"

#include <ctype.h>

enum { NESTING_MAX = 64, HEADER_MAX_TOKENS = 16 };

struct block {
    struct str scope;
    bool holds_definitions;
};

struct finder {
    struct arena *arena;
    struct source *source;
    struct definition open;
    bool is_open;
    struct block blocks[NESTING_MAX];
    size_t depth; // May pass NESTING_MAX; deeper blocks are only counted.
};

static struct str text(const struct finder *finder, size_t position) {
    return source_text(finder->source, position);
}

static bool is(const struct finder *finder, size_t position, const char *list) {
    return source_is(finder->source, position, list);
}

static bool is_name(const struct finder *finder, size_t position) {
    return source_is_name(finder->source, position);
}

static struct block innermost(const struct finder *finder) {
    bool is_kept = finder->depth > 0 && finder->depth <= NESTING_MAX;
    return is_kept ? finder->blocks[finder->depth - 1] : (struct block){0};
}

static void enter(struct finder *finder, struct block block) {
    if (finder->depth < NESTING_MAX)
        finder->blocks[finder->depth] = block;
    finder->depth++;
}

static void close_definition(struct finder *finder, size_t end) {
    struct definition *open = &finder->open;
    if (finder->is_open && end > open->first_token) {
        open->end_token = (uint32_t)end;
        open->first_line = finder->source->tokens.items[open->first_token].line;
        open->last_line = finder->source->tokens.items[end - 1].line;
        VEC_PUSH(finder->arena, &finder->source->definitions, *open);
    }
    finder->is_open = false;
}

static void open_definition(struct finder *finder, size_t first, struct str name) {
    close_definition(finder, first);
    finder->open = (struct definition){
        .name = name, .scope = innermost(finder).scope, .first_token = (uint32_t)first};
    finder->is_open = true;
}

// A local `let` stands where an expression may start; one of the file's follows a finished one.
static bool follows_item(const struct finder *finder, size_t position) {
    struct str before = text(finder, position - 1);
    if (before.len == 0 || words_have(") ] } > ;; .. end done struct object true false", before))
        return true;
    // The float `0.` is two tokens.
    if (str_equal(before, STR(".")) && position > 1)
        before = text(finder, position - 2);
    int first = (unsigned char)before.ptr[0];
    bool is_literal = first == '"' || (before.len > 1 && (first == '\'' || first == '{'));
    return is_literal || isdigit(first) || is_name(finder, position - 1);
}

static struct str ocaml_name(const struct finder *finder, size_t keyword) {
    size_t at = keyword + 1;
    while (at < keyword + HEADER_MAX_TOKENS && is(finder, at, "rec private mutable [ %")) {
        if (is(finder, at, "%"))
            at++;
        else if (is(finder, at, "["))
            while (at < keyword + HEADER_MAX_TOKENS && !is(finder, at, "]"))
                at++;
        at++;
    }
    if (is(finder, at, "(") && is(finder, at + 2, ")"))
        return text(finder, at + 1);
    return is_name(finder, at) ? text(finder, at) : STR("");
}

static void find_ocaml(struct finder *finder) {
    size_t local_lets = 0;
    struct str module = {0};
    for (size_t at = 0; at < finder->source->tokens.count; at++) {
        if (is_name(finder, at) || !islower((unsigned char)text(finder, at).ptr[0]))
            continue;
        if (is(finder, at, "let method") && follows_item(finder, at)) {
            open_definition(finder, at, ocaml_name(finder, at));
            local_lets = 0;
        } else if (is(finder, at, "let")) {
            local_lets++;
        } else if (is(finder, at, "in")) {
            local_lets -= local_lets > 0;
        } else if (is(finder, at, "and") && finder->is_open && local_lets == 0) {
            open_definition(finder, at, ocaml_name(finder, at));
        } else if (is(finder, at, "type module open include exception external class") &&
                   follows_item(finder, at)) {
            close_definition(finder, at);
            module = ocaml_name(finder, at);
        } else if (is(finder, at, "struct object sig")) {
            enter(finder, (struct block){module, true});
        } else if (is(finder, at, "begin")) {
            enter(finder, (struct block){innermost(finder).scope, false});
        } else if (is(finder, at, "end") && finder->depth > 0) {
            if (innermost(finder).holds_definitions)
                close_definition(finder, at);
            finder->depth--;
        }
    }
}

// Opens a function if the tokens from `first` to the brace declare one; else enters a scope.
static void open_c_block(struct finder *finder, size_t first, size_t brace) {
    struct str scope = {0};
    for (size_t at = first; at < brace; at++) {
        if (is(finder, at, "(") && !is(finder, at - 1, "__attribute__ alignas decltype")) {
            open_definition(finder, first,
                            is_name(finder, at - 1) ? text(finder, at - 1) : STR(""));
            if (is(finder, at - 2, "::"))
                finder->open.scope = text(finder, at - 3);
            return;
        }
        if (is(finder, at, "namespace class struct impl mod"))
            scope = text(finder, at + 1);
    }
    enter(finder, (struct block){scope, true});
}

static void find_c(struct finder *finder) {
    const struct token *tokens = finder->source->tokens.items;
    size_t count = finder->source->tokens.count;
    size_t statement = 0;
    size_t braces = 0; // Open ones of the function that is being read.
    for (size_t at = 0; at < count; at++) {
        struct str token = text(finder, at);
        int c = token.len == 1 ? token.ptr[0] : 0;
        if (c == '#' && !finder->is_open) {
            while (at + 1 < count &&
                   (tokens[at + 1].line == tokens[at].line || is(finder, at, "\\")))
                at++;
            statement = at + 1;
        } else if (c == '{') {
            if (!finder->is_open)
                open_c_block(finder, statement, at);
            braces += finder->is_open;
        } else if (c == '}' && !finder->is_open) {
            finder->depth -= finder->depth > 0;
        } else if (c == '}' && --braces == 0) {
            close_definition(finder, at + 1);
        }
        if (c == ';' || c == '{' || c == '}')
            statement = at + 1;
    }
}

void definitions_find(struct arena *arena, struct source *source) {
    struct finder finder = {.arena = arena, .source = source};
    if (source->is_ocaml)
        find_ocaml(&finder);
    else
        find_c(&finder);
    close_definition(&finder, source->tokens.count);
}
