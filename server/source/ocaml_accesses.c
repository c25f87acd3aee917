#include "server/source/ocaml_accesses.h"

#include "server/source/ocaml_calls.h"

#include <ctype.h>

enum { EXPRESSION_MAX_STEPS = 400, ARGUMENTS_MAX = 8, PATH_MAX_STEPS = 16, FIELD_USES_MAX = 256 };

struct scanner {
    struct arena *arena;
    const struct source *source;
    struct accesses *accesses;
};

// A value with the fields and indexes that follow it: `!r`, `M.x`, `t.slots.(i).count`.
struct path {
    struct span span;
    uint32_t name;     // Of the value, unless that is in brackets.
    uint32_t data_end; // Before the indexes that end it.
    bool is_plain;     // A name and no more.
};

static bool is(const struct scanner *scanner, size_t at, const char *list) {
    return source_is(scanner->source, at, list);
}

static int first_char(const struct scanner *scanner, size_t at) {
    struct str text = source_text(scanner->source, at);
    return text.len > 0 ? (unsigned char)text.ptr[0] : 0;
}

static bool is_value(const struct scanner *scanner, size_t at) {
    return source_is_name(scanner->source, at) && !isupper(first_char(scanner, at));
}

static uint32_t past_modules(const struct scanner *scanner, uint32_t at) {
    while (isupper(first_char(scanner, at)) && is(scanner, at + 1, "."))
        at += 2;
    return at;
}

static bool opens(const struct scanner *scanner, uint32_t at) {
    return is(scanner, at, "( [ { begin") && scanner->accesses->partners[at] > at;
}

static bool is_literal(const struct scanner *scanner, size_t at) {
    int c = first_char(scanner, at);
    return isdigit(c) || c == '"' || is(scanner, at, "true false") ||
           ((c == '\'' || c == '{') && source_text(scanner->source, at).len > 1);
}

static bool is_dereference(const struct scanner *scanner, size_t at) {
    return is(scanner, at, "! !!");
}

static void add(const struct scanner *scanner, enum access_form form, struct span expression,
                struct span data, uint32_t sign) {
    VEC_PUSH(scanner->arena, &scanner->accesses->all,
             (struct access){.form = form,
                             .class = CLASS_MEMORY,
                             .expression = expression,
                             .data = data,
                             .sign = sign});
}

// The end of the value, constructor, literal or bracket at `at`; `at` if there is none.
static uint32_t atom_end(const struct scanner *scanner, uint32_t at) {
    uint32_t name = past_modules(scanner, at + is(scanner, at, "`"));
    if (opens(scanner, name))
        return scanner->accesses->partners[name] + 1;
    if (isdigit(first_char(scanner, name)) && is(scanner, name + 1, "."))
        return name + 2 + (isdigit(first_char(scanner, name + 2)) != 0);
    return source_is_name(scanner->source, name) || is_literal(scanner, name) ? name + 1 : at;
}

// The end of the `.field` or `.(index)` at `at`; `at` if there is none.
static uint32_t step_end(const struct scanner *scanner, uint32_t at, bool *is_index) {
    uint32_t next = past_modules(scanner, at + 1);
    *is_index = first_char(scanner, at) == '.' && opens(scanner, next);
    if (*is_index)
        return scanner->accesses->partners[next] + 1;
    return is(scanner, at, ".") && is_value(scanner, next) ? next + 1 : at;
}

// With `lists_reads`, adds the reads of all that stands before the path's last step.
static struct path read_path(const struct scanner *scanner, uint32_t first, bool lists_reads) {
    uint32_t start = first + is_dereference(scanner, first);
    uint32_t end = atom_end(scanner, start);
    if (end == start)
        return (struct path){.span = {first, first}};
    struct path path = {{first, end}, past_modules(scanner, start), end, start == first};
    path.is_plain &= is_value(scanner, path.name);
    for (size_t steps = 0; steps < PATH_MAX_STEPS; steps++) {
        bool is_index = false;
        end = step_end(scanner, path.span.end, &is_index);
        if (end == path.span.end)
            break;
        bool is_dereferenced = steps == 0 && start > first;
        if (lists_reads && (is_dereferenced || (steps > 0 && !is_index)))
            add(scanner, ACCESS_READ, path.span,
                (struct span){first + is_dereferenced, path.data_end},
                is_dereferenced ? first : path.span.end - 1);
        path.span.end = end;
        path.data_end = is_index ? path.data_end : end;
        path.is_plain = false;
    }
    return path;
}

// What the path reads, without the `!` of a ref.
static struct span data_of(const struct scanner *scanner, struct path path) {
    uint32_t first = path.span.first;
    bool is_ref = is_dereference(scanner, first) && atom_end(scanner, first + 1) == path.data_end;
    struct span data = {first + is_ref, path.data_end};
    while (is(scanner, data.first, "(") && scanner->accesses->partners[data.first] + 1 == data.end)
        data = (struct span){data.first + 1, data.end - 1};
    data.first +=
        is_dereference(scanner, data.first) && atom_end(scanner, data.first + 1) == data.end;
    return data;
}

uint32_t ocaml_expression_end(const struct source *source, const struct accesses *accesses,
                              uint32_t first) {
    const struct definition *around = source_definition_of(source, first);
    uint32_t limit = around ? around->end_token : (uint32_t)source->tokens.count;
    size_t lets = 0;
    size_t ifs = 0;
    bool is_open = false; // A `match`, `fun` or `let` takes all that follows.
    bool has_cases = false;
    uint32_t at = first;
    for (size_t steps = 0; at < limit && steps < EXPRESSION_MAX_STEPS; steps++, at++) {
        if (source_is_name(source, at))
            continue;
        if (accesses->partners[at] < at || source_is(source, at, ";;") ||
            (source_is(source, at, "in and") && lets == 0) ||
            (source_is(source, at, "then else") && ifs == 0) ||
            (source_is(source, at, "| with when") && !has_cases) ||
            (source_is(source, at, "; -> do to downto") && !is_open))
            break;
        lets += source_is(source, at, "let");
        lets -= source_is(source, at, "in");
        ifs += source_is(source, at, "if");
        ifs -= source_is(source, at, "else");
        has_cases |= source_is(source, at, "match try function");
        is_open |= has_cases || source_is(source, at, "let fun for while");
        at = accesses->partners[at];
    }
    return at > first ? at : first + 1;
}

static void add_write(const struct scanner *scanner, struct span target, struct span data) {
    uint32_t end = ocaml_expression_end(scanner->source, scanner->accesses, target.end + 1);
    if (end > scanner->source->tokens.count)
        end = target.end + 1;
    add(scanner, ACCESS_WRITE, (struct span){target.first, end}, data, target.end);
}

// Only a path names data. `(f x)` and `(fun x -> ...)` do not.
static struct span argument_data(const struct scanner *scanner, struct path argument) {
    struct span data = data_of(scanner, argument);
    struct path inner = read_path(scanner, data.first, false);
    bool is_path = inner.span.end == data.end && (!inner.is_plain || is_value(scanner, inner.name));
    return is_path && !is_literal(scanner, data.first) &&
                   !(opens(scanner, data.first) && atom_end(scanner, data.first) == data.end)
               ? data
               : (struct span){0};
}

static void add_call(const struct scanner *scanner, struct path head) {
    struct path arguments[ARGUMENTS_MAX];
    size_t count = 0;
    uint32_t end = head.span.end;
    for (size_t steps = 0; steps < EXPRESSION_MAX_STEPS; steps++) {
        bool is_labelled = is(scanner, end, "~ ?");
        uint32_t at = !is_labelled ? end : is(scanner, end + 2, ":") ? end + 3 : end + 1;
        struct path argument = read_path(scanner, at, false);
        if (argument.span.end == at || (is(scanner, at, "[") && is(scanner, at + 1, "@ @@ @@@")))
            break;
        if (!is_labelled && count < ARGUMENTS_MAX)
            arguments[count++] = argument;
        end = argument.span.end;
    }
    struct span whole = {head.span.first, end};
    if (end > head.span.end && is(scanner, end, ":=")) {
        add_write(scanner, whole, whole);
        return;
    }
    bool is_piped = is(scanner, head.span.first - 1, "|>") || is(scanner, end, "@@");
    if (end == head.span.end && !is_piped)
        return;
    struct str module =
        head.name > head.span.first ? source_text(scanner->source, head.name - 2) : STR("");
    struct ocaml_call call = ocaml_call_of(module, source_text(scanner->source, head.name));
    const size_t positions[] = {call.data, call.source};
    for (size_t i = 0; i < COUNT(positions) && positions[i] != NO_ARGUMENT; i++) {
        struct span data = positions[i] < count ? argument_data(scanner, arguments[positions[i]])
                                                : (struct span){0};
        add(scanner, call.is_assignment ? ACCESS_WRITE : ACCESS_CALL, whole, data, head.name);
        struct access *added = &scanner->accesses->all.items[scanner->accesses->all.count - 1];
        added->class = call.class;
        added->is_source = i > 0;
    }
}

static bool ends_atom(const struct scanner *scanner, size_t at) {
    return source_is_name(scanner->source, at) || is_literal(scanner, at) ||
           is(scanner, at, ") ] } end");
}

static void scan_expression(const struct scanner *scanner, uint32_t at) {
    if (is(scanner, at - 1, ". `") || is_dereference(scanner, at - 1) || is_literal(scanner, at))
        return;
    struct path path = read_path(scanner, at, true);
    uint32_t end = path.span.end;
    bool is_argument = ends_atom(scanner, at - 1) && !is(scanner, at - 1, "]");
    if (end == at)
        return;
    if (is(scanner, end, "<-") || (is(scanner, end, ":=") && !is_argument)) {
        add_write(scanner, path.span, data_of(scanner, path));
    } else if (path.is_plain) {
        if (!is_argument && !is(scanner, at - 1, "~ ? : #"))
            add_call(scanner, path);
    } else if (end > atom_end(scanner, at)) {
        bool is_ref = is_dereference(scanner, at) && atom_end(scanner, at + 1) == end;
        add(scanner, ACCESS_READ, path.span, data_of(scanner, path), is_ref ? at : end - 1);
    } else if (is(scanner, at, "{")) {
        struct path copied = read_path(scanner, at + 1, false);
        if (is(scanner, copied.span.end, "with"))
            add(scanner, ACCESS_READ, path.span, data_of(scanner, copied), copied.span.end);
    }
}

static void scan_record_pattern(const struct scanner *scanner, uint32_t brace) {
    const uint32_t *partners = scanner->accesses->partners;
    struct span pattern = {brace, partners[brace] + 1};
    for (uint32_t at = brace; at < partners[brace]; at = at == brace ? at + 1 : partners[at] + 1) {
        uint32_t field = past_modules(scanner, at + 1);
        bool is_dropped = is(scanner, field + 1, "=") && is(scanner, field + 2, "_");
        if ((at == brace || is(scanner, at, ";")) && is_value(scanner, field) && !is_dropped)
            add(scanner, ACCESS_PATTERN, pattern, (struct span){field, field + 1}, field);
        if (partners[at] < at)
            break;
    }
}

static bool starts_pattern(const struct scanner *scanner, uint32_t at, size_t open_records) {
    if (is(scanner, at, "|"))
        return !is(scanner, at - 1, "[") && !is(scanner, at + 1, "]");
    if (is(scanner, at, "with"))
        return open_records == 0 || !is(scanner, past_modules(scanner, at + 1) + 1, "= ; }");
    return is(scanner, at, "let and fun function method val for");
}

static void scan_definition(const struct scanner *scanner, const struct definition *definition) {
    size_t open_records = 0;
    size_t pattern_depth = 0; // The records that were open where the pattern began, and one.
    for (uint32_t at = definition->first_token; at < definition->end_token; at++) {
        bool is_name = source_is_name(scanner->source, at);
        if (!is_name && pattern_depth == 0 && starts_pattern(scanner, at, open_records))
            pattern_depth = open_records + 1;
        else if (pattern_depth == 0)
            scan_expression(scanner, at);
        else if (!is_name && is(scanner, at, "= -> when in") && open_records < pattern_depth)
            pattern_depth = 0;
        else if (!is_name && is(scanner, at, "{"))
            scan_record_pattern(scanner, at);
        open_records += !is_name && is(scanner, at, "{");
        open_records -= !is_name && open_records > 0 && is(scanner, at, "}");
    }
}

void ocaml_accesses_find(struct arena *arena, const struct source *source,
                         struct accesses *accesses) {
    const struct scanner scanner = {arena, source, accesses};
    VEC_EACH (definition, &source->definitions)
        scan_definition(&scanner, definition);
}

enum field_kind ocaml_field_kind(const struct source *source, struct str name) {
    const struct word *word = source_word(source, name);
    enum field_kind kind = str_equal(name, STR("contents")) ? FIELD_MUTABLE : FIELD_UNTOLD;
    for (uint32_t i = 0; word && i < word->uses && i < FIELD_USES_MAX; i++) {
        size_t at = source->positions[word->first + i];
        if (source_is(source, at - 1, "mutable"))
            return FIELD_MUTABLE;
        if (source_is(source, at - 1, "{ ;") && source_is(source, at + 1, ":") &&
            !source_definition_of(source, (uint32_t)at))
            kind = FIELD_IMMUTABLE;
    }
    return kind;
}
