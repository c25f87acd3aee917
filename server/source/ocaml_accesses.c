#include "server/source/ocaml_accesses.h"

#include "server/source/names.h"
#include "server/source/ocaml_aliases.h"
#include "server/source/ocaml_calls.h"

#include <ctype.h>

enum { EXPRESSION_MAX_STEPS = 400, ARGUMENTS_MAX = 8, PATH_MAX_STEPS = 16, FIELD_USES_MAX = 256 };
enum { PATH_MAX_TOKENS = 64 };

struct scanner {
    struct arena *arena;
    const struct source *source;
    struct accesses *accesses;
    bool has_objects;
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
    bool is_path = (inner.span.end == data.end || inner.data_end == data.end) &&
                   (!inner.is_plain || is_value(scanner, inner.name));
    return is_path && !is_literal(scanner, data.first) &&
                   !(opens(scanner, data.first) && atom_end(scanner, data.first) == data.end)
               ? data
               : (struct span){0};
}

static struct scanner reader_of(const struct source *source) {
    return (struct scanner){.source = source, .accesses = source->accesses};
}

struct span ocaml_path_at(const struct source *source, uint32_t first) {
    const struct scanner scanner = reader_of(source);
    struct path path = read_path(&scanner, first, false);
    return argument_data(&scanner, path).end > 0 ? path.span : (struct span){0};
}

struct span ocaml_piped_path(const struct source *source, uint32_t pipe) {
    for (uint32_t at = pipe; at-- > 0 && pipe - at < PATH_MAX_TOKENS;) {
        if (source->accesses->partners[at] < at)
            at = source->accesses->partners[at];
        if (source_is(source, at - 1, "= -> := <- ; , ( begin in if then else do match try")) {
            struct span path = ocaml_path_at(source, at);
            return path.end == pipe ? path : (struct span){0};
        }
    }
    return (struct span){0};
}

struct arguments {
    struct path plain[ARGUMENTS_MAX]; // Those without labels, and last what `|>` or `@@` passes.
    size_t count;
    struct path copied_from, copied_to; // `~src` and `~dst`.
    bool has_labelled_function;
    uint32_t end;
};

static struct arguments read_arguments(const struct scanner *scanner, struct span head) {
    struct arguments all = {.end = head.end};
    for (size_t steps = 0; steps < EXPRESSION_MAX_STEPS; steps++) {
        uint32_t label = is(scanner, all.end, "~ ?") ? all.end + 1 : 0;
        uint32_t at = !label ? all.end : is(scanner, label + 1, ":") ? label + 2 : label;
        struct path argument = read_path(scanner, at, false);
        if (argument.span.end == at || (is(scanner, at, "[") && is(scanner, at + 1, "@ @@ @@@")))
            break;
        if (!label && all.count < ARGUMENTS_MAX)
            all.plain[all.count++] = argument;
        else if (label && is(scanner, label, "src dst"))
            *(is(scanner, label, "src") ? &all.copied_from : &all.copied_to) = argument;
        all.has_labelled_function |= label && is(scanner, label, "f cmp");
        all.end = argument.span.end;
    }
    struct span last = {0};
    if (is(scanner, all.end, "@@")) {
        last = ocaml_path_at(scanner->source, all.end + 1);
        if (last.end != ocaml_expression_end(scanner->source, scanner->accesses, all.end + 1))
            last = (struct span){0};
    } else if (is(scanner, head.first - 1, "|>")) {
        last = ocaml_piped_path(scanner->source, head.first - 1);
    }
    if (last.end > last.first && all.count < ARGUMENTS_MAX)
        all.plain[all.count++] = read_path(scanner, last.first, false);
    return all;
}

static struct span call_data(const struct scanner *scanner, const struct arguments *all,
                             size_t position, struct path labelled) {
    if (labelled.span.end > 0)
        return argument_data(scanner, labelled);
    position = all->has_labelled_function ? 0 : position;
    return position < all->count ? argument_data(scanner, all->plain[position]) : (struct span){0};
}

struct span ocaml_passed_path(const struct source *source, const struct access *call,
                              const struct definition *function, struct str parameter) {
    const struct scanner scanner = reader_of(source);
    uint32_t name = function->first_token;
    while (name < function->end_token && !str_equal(source_text(source, name), function->name))
        name++;
    struct arguments parameters = read_arguments(&scanner, (struct span){name, name + 1});
    struct arguments passed =
        read_arguments(&scanner, (struct span){call->expression.first, call->sign + 1});
    for (size_t i = 0; i < parameters.count && i < passed.count; i++) {
        uint32_t first = parameters.plain[i].span.first;
        if (str_equal(source_text(source, first + is(&scanner, first, "(")), parameter))
            return argument_data(&scanner, passed.plain[i]);
    }
    return (struct span){0};
}

static void add_call(const struct scanner *scanner, struct path head) {
    struct arguments arguments = read_arguments(scanner, head.span);
    uint32_t end = arguments.end;
    struct span whole = {head.span.first, end};
    if (end > head.span.end && is(scanner, end, ":=")) {
        add_write(scanner, whole, whole);
        return;
    }
    bool is_piped = is(scanner, head.span.first - 1, "|>") || is(scanner, end, "@@");
    if (end == head.span.end && !is_piped)
        return;
    bool is_qualified = head.name > head.span.first;
    struct str module = ocaml_module_of(scanner->source, head.name);
    if (!is_qualified && is(scanner, head.name, "incr decr") && !str_equal(module, STR("Atomic")))
        module = STR("");
    struct ocaml_call call = ocaml_call_of(module, source_text(scanner->source, head.name));
    // The file's own function makes its accesses itself.
    bool is_own = module.len == 0 && call.class == CLASS_LIBRARY &&
                  ocaml_names_own_function(scanner->source, head.name);
    const size_t positions[] = {call.data, call.source};
    const struct path labelled[] = {call.source == NO_ARGUMENT ? (struct path){.name = 0}
                                                               : arguments.copied_to,
                                    arguments.copied_from};
    for (size_t i = 0; i < COUNT(positions) && positions[i] != NO_ARGUMENT; i++) {
        struct span data =
            is_own ? (struct span){0} : call_data(scanner, &arguments, positions[i], labelled[i]);
        add(scanner, call.is_assignment ? ACCESS_WRITE : ACCESS_CALL, whole, data, head.name);
        struct access *added = &scanner->accesses->all.items[scanner->accesses->all.count - 1];
        added->class = call.class;
        added->module = module;
        added->is_source = i > 0;
    }
}

static bool is_instance_variable(const struct scanner *scanner, uint32_t at) {
    const struct source *source = scanner->source;
    const struct word *word = &source->words.items[source->tokens.items[at].word];
    for (uint32_t i = 0; scanner->has_objects && i < word->uses && i < FIELD_USES_MAX; i++) {
        if (name_declares_instance_variable(source, source->positions[word->first + i]))
            return !name_is_local(source, at);
    }
    return false;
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
        if (end == at + 1 && !is(scanner, at - 1, "#") && is_instance_variable(scanner, at))
            add(scanner, ACCESS_READ, path.span, path.span, at);
        else if (!is_argument && !is(scanner, at - 1, "~ ? : #"))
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
    const struct scanner scanner = {arena, source, accesses, source_word(source, STR("object"))};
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
