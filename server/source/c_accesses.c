#include "server/source/c_accesses.h"

#include "server/source/words.h"

#include <ctype.h>

enum { STATEMENT_MAX_TOKENS = 400, PATH_MAX_STEPS = 16 };

#define ASSIGNMENTS "= += -= *= /= |= &= ^="

// These write through their first argument and read through their second.
static const char copying_functions[] =
    "memcpy memmove mempcpy strcpy stpcpy strncpy strcat strncat __builtin_memcpy";
// These touch what their first argument points to, and nothing else that threads share.
static const char touching_functions[] =
    "memset bzero free realloc munmap strlen strnlen strdup strchr strrchr memchr sprintf snprintf "
    "vsnprintf qsort";

struct scanner {
    struct arena *arena;
    const struct source *source;
    struct accesses *accesses;
};

static bool is(const struct scanner *scanner, size_t at, const char *list) {
    return source_is(scanner->source, at, list);
}

static bool is_name(const struct scanner *scanner, size_t at) {
    return source_is_name(scanner->source, at) || is(scanner, at, "this");
}

static bool ends_operand(const struct scanner *scanner, size_t at) {
    struct str text = source_text(scanner->source, at);
    return is_name(scanner, at) || is(scanner, at, ") ]") ||
           (text.len > 0 && (isdigit((unsigned char)text.ptr[0]) || text.ptr[0] == '"'));
}

static struct access *add(const struct scanner *scanner, enum access_form form,
                          struct span expression, struct span data, uint32_t sign) {
    access_vec *all = &scanner->accesses->all;
    VEC_PUSH(scanner->arena, all,
             (struct access){.form = form,
                             .class = CLASS_MEMORY,
                             .expression = expression,
                             .data = data,
                             .sign = sign});
    return &all->items[all->count - 1];
}

// Up to the next comma or semicolon, or the bracket that closes around it.
static uint32_t operand_end(const struct scanner *scanner, uint32_t first) {
    const uint32_t *partners = scanner->accesses->partners;
    uint32_t at = first;
    for (size_t steps = 0; at < scanner->source->tokens.count && steps < STATEMENT_MAX_TOKENS &&
                           partners[at] >= at && !is(scanner, at, "; ,");
         steps++)
        at = partners[at] + 1;
    return at;
}

// Without its `&` or cast. Empty unless it is a path, or one plus an offset.
static struct span argument_data(const struct scanner *scanner, uint32_t first) {
    const uint32_t *partners = scanner->accesses->partners;
    uint32_t limit = operand_end(scanner, first);
    if (is(scanner, first, "(") && partners[first] + 1 < limit &&
        !is(scanner, partners[first] + 1, ". -> ["))
        first = partners[first] + 1;
    first += is(scanner, first, "&");
    uint32_t end = first;
    for (uint32_t at = first; at < limit; at = partners[at] + 1) {
        if (is_name(scanner, at))
            end = at + 1;
        else if (!is(scanner, at, ". -> :: ["))
            return is(scanner, at, "+") ? (struct span){first, end} : (struct span){0};
    }
    return (struct span){first, end};
}

static void add_function_call(const struct scanner *scanner, struct span call, uint32_t name) {
    struct str function = source_text(scanner->source, name);
    bool is_atomic = words_start("atomic_ __atomic_ __sync_", function);
    bool is_copy = words_have(copying_functions, function);
    bool has_data = is_atomic || is_copy || words_have(touching_functions, function);
    struct span data = has_data ? argument_data(scanner, name + 2) : (struct span){0};
    add(scanner, ACCESS_CALL, call, data, name)->class = is_atomic ? CLASS_ATOMIC : CLASS_MEMORY;
    uint32_t comma = operand_end(scanner, name + 2);
    if (is_copy && is(scanner, comma, ","))
        add(scanner, ACCESS_CALL, call, argument_data(scanner, comma + 1), name)->is_source = true;
}

// A value with the members, indexes and calls that follow it.
struct path {
    struct span span;
    uint32_t data_end; // Before the indexes that end it.
    uint32_t sign;
    bool ends_in_call;
};

// Takes one `.name`, `->name`, `[index]` or call, and adds the access that it makes.
static bool take_step(const struct scanner *scanner, struct path *path) {
    uint32_t at = path->span.end;
    uint32_t first = path->span.first;
    const uint32_t *partners = scanner->accesses->partners;
    struct span data = {first, path->data_end};
    if (is(scanner, at, ". ->") && is_name(scanner, at + 1)) {
        bool is_method = is(scanner, at + 2, "(") && partners[at + 2] > at + 2;
        uint32_t end = is_method ? partners[at + 2] + 1 : at + 2;
        if (is_method)
            add(scanner, ACCESS_CALL, (struct span){first, end}, data, at + 1)->class =
                is(scanner, at + 1, "load store exchange fetch_add fetch_sub") ? CLASS_ATOMIC
                                                                               : CLASS_MEMORY;
        if (is(scanner, at, "->") && !path->ends_in_call)
            add(scanner, ACCESS_READ, path->span, data, path->sign);
        *path = (struct path){{first, end}, end, at + 1, is_method};
    } else if (is(scanner, at, "[ (") && partners[at] > at) {
        bool is_call = is(scanner, at, "(");
        if (is_call && is_name(scanner, at - 1))
            add_function_call(scanner, (struct span){first, partners[at] + 1}, at - 1);
        uint32_t end = partners[at] + 1;
        *path = (struct path){{first, end}, is_call ? end : path->data_end, at, is_call};
    }
    return path->span.end > at;
}

// The end of the name or bracket that starts a path at `at`; `at` if none does.
static uint32_t root_end(const struct scanner *scanner, uint32_t at) {
    const uint32_t *partners = scanner->accesses->partners;
    if (is(scanner, at, "(")) {
        bool is_root = !ends_operand(scanner, at - 1) &&
                       !is(scanner, at - 1, "if while for switch") && partners[at] > at &&
                       is(scanner, partners[at] + 1, ". -> [ ++ -- " ASSIGNMENTS);
        return is_root ? partners[at] + 1 : at;
    }
    if (!is_name(scanner, at) || is(scanner, at - 1, ". -> :: struct union enum goto"))
        return at;
    while (is(scanner, at + 1, "::") && is_name(scanner, at + 2))
        at += 2;
    return at + 1;
}

static void scan_path(const struct scanner *scanner, uint32_t first) {
    uint32_t end = root_end(scanner, first);
    // A name before a name is a type, and the second is being declared.
    if (end == first || source_is_name(scanner->source, end) ||
        source_is_name(scanner->source, first - 1))
        return;
    struct path path = {{first, end}, end, end - 1, false};
    for (size_t steps = 0; steps < PATH_MAX_STEPS && take_step(scanner, &path); steps++)
        continue;
    struct span whole = path.span;
    // `*p++` steps the pointer, and then reads or writes where it pointed.
    bool is_pointed_to = is(scanner, first - 1, "*") && !ends_operand(scanner, first - 2);
    if (is_pointed_to) {
        whole = (struct span){first - 1, whole.end + is(scanner, whole.end, "++ --")};
        path.sign = first - 1;
    }
    struct span data = {whole.first, path.data_end};
    // The lexer leaves `%=`, `<<=` and `>>=` in two tokens.
    bool is_compound = (is(scanner, whole.end, "% <<") && is(scanner, whole.end + 1, "=")) ||
                       (is(scanner, whole.end, ">") && is(scanner, whole.end + 1, ">="));
    if (is_compound || is(scanner, whole.end, ASSIGNMENTS))
        add(scanner, ACCESS_WRITE, (struct span){whole.first, operand_end(scanner, whole.end)},
            data, whole.end);
    else if (is(scanner, whole.end, "++ --"))
        add(scanner, ACCESS_WRITE, (struct span){whole.first, whole.end + 1}, data, whole.end);
    else if (is(scanner, whole.first - 1, "++ --") && !ends_operand(scanner, whole.first - 2))
        add(scanner, ACCESS_WRITE, (struct span){whole.first - 1, whole.end}, data,
            whole.first - 1);
    else if (is(scanner, whole.first - 1, "delete"))
        add(scanner, ACCESS_CALL, (struct span){whole.first - 1, whole.end}, data, whole.first - 1);
    else if (!path.ends_in_call || is_pointed_to)
        add(scanner, ACCESS_READ, whole, data, path.sign);
}

void c_accesses_find(struct arena *arena, const struct source *source, struct accesses *accesses) {
    const struct scanner scanner = {arena, source, accesses};
    VEC_EACH (definition, &source->definitions) {
        // A constructor's initialisers come before the body, and after the parameters.
        uint32_t at = definition->first_token;
        while (at < definition->end_token && !is(&scanner, at, "("))
            at++;
        for (at = at < definition->end_token ? accesses->partners[at] + 1 : at;
             at < definition->end_token; at++)
            scan_path(&scanner, at);
    }
}

struct span c_statement_at(const struct source *source, uint32_t position) {
    struct span span = {position, position + 1};
    while (span.first > 0 && position - span.first < STATEMENT_MAX_TOKENS &&
           !source_is(source, span.first - 1, "; { }"))
        span.first--;
    while (span.end < source->tokens.count && span.end - position < STATEMENT_MAX_TOKENS &&
           !source_is(source, span.end, "; { }"))
        span.end++;
    return span;
}
