#include "server/symbols/ocaml_name.h"

#include "common/buffer.h"

#include <ctype.h>

static bool is_upper_at(struct str text, size_t at) {
    return at < text.len && isupper((unsigned char)text.ptr[at]);
}

static bool is_digit_at(struct str text, size_t at) {
    return at < text.len && isdigit((unsigned char)text.ptr[at]);
}

static struct str from(struct str text, size_t start) {
    return str_slice(text, start, text.len);
}

// Two lower-case hex digits that stand for a visible character or a part of one.
static bool escaped_byte(struct str text, size_t at, char *byte) {
    struct str digits = str_slice(text, at, at + 2);
    uint64_t value = 0;
    if (digits.len != 2 || is_upper_at(digits, 0) || is_upper_at(digits, 1) ||
        !str_to_u64(digits, 16, &value) || value < ' ' || value == 0x7f)
        return false;
    *byte = (char)value;
    return true;
}

// Decodes "$3e" and "$$3e".
static struct str unescape(struct arena *arena, struct str text) {
    char *out = ARENA_NEW(arena, char, text.len + 1);
    size_t len = 0;
    for (size_t at = 0; at < text.len; at++, len++) {
        size_t dollars = str_starts(from(text, at), STR("$$")) ? 2 : 1;
        if (text.ptr[at] == '$' && escaped_byte(text, at + dollars, &out[len]))
            at += dollars + 1;
        else
            out[len] = text.ptr[at];
    }
    return (struct str){out, len};
}

static void drop_stamp(struct str *identifier) {
    size_t end = identifier->len;
    while (end > 0 && is_digit_at(*identifier, end - 1))
        end--;
    if (end > 1 && end < identifier->len && identifier->ptr[end - 1] == '_')
        identifier->len = end - 1;
}

// "step_2_417" is step_2; only OxCaml's "step_5_28_code" has two stamps.
static struct str without_stamps(struct str identifier) {
    struct str code = identifier;
    if (str_eat_end(&code, STR("_code")) && is_digit_at(code, code.len - 1)) {
        drop_stamp(&code);
        identifier = code;
    }
    drop_stamp(&identifier);
    return identifier;
}

// The length of the escape at `at` if a unit's name can hold it: a prime, or a part of a letter
// beyond ASCII. With single dollars the latter looks like the start of "$add", so it needs a dot.
static size_t unit_escape_len(struct str body, size_t at, bool has_dot) {
    size_t dollars = str_starts(from(body, at), STR("$$")) ? 2 : 1;
    char byte = 0;
    if (!escaped_byte(body, at + dollars, &byte))
        return 0;
    bool is_letter = (byte & 0x80) && (dollars == 2 || has_dot);
    return byte == '\'' || is_letter ? dollars + 2 : 0;
}

// From 5.1: the offset of the "." or "$" that ends the unit, or STR_NOWHERE.
static size_t find_separator(struct str body) {
    bool has_dot = str_contains(body, STR("."));
    size_t at = 0;
    while (at < body.len) {
        char c = body.ptr[at];
        size_t escape = c == '$' ? unit_escape_len(body, at, has_dot) : 0;
        if (escape > 0)
            at += escape;
        else if (c == '$' && is_digit_at(body, at + 1))
            return STR_NOWHERE; // An operator of the older scheme.
        else if ((c == '.' || c == '$') && !is_upper_at(body, at + 1))
            return at;
        else
            at++; // A capital after a separator names a module of a pack.
    }
    return STR_NOWHERE;
}

// Until 5.0 "__" also ended the unit. Modules start with a capital and values never do.
static size_t find_flat_separator(struct str body) {
    struct str head = str_slice(body, 0, str_find(body, STR("$5b"))); // Flambda's "[file:line]".
    size_t module = 0;
    for (size_t at = 2; at < head.len; at++)
        if (is_upper_at(head, at) && str_starts(from(head, at - 2), STR("__")))
            module = at;
    size_t at = str_find(from(head, module), STR("__"));
    if (at == STR_NOWHERE)
        return at;
    // Dune's module of aliases is itself called "Library__".
    return module + at + (str_starts(from(head, module + at), STR("____")) ? 2 : 0);
}

static void set_unit(struct arena *arena, struct str unit, struct name *name) {
    name->in_executable = str_starts(unit, STR("Dune__exe__")) && is_upper_at(unit, 11);
    unit = unescape(arena, name->in_executable ? from(unit, 11) : unit);
    char *out = ARENA_NEW(arena, char, unit.len + 1);
    size_t len = 0;
    for (size_t at = 0; at < unit.len; at++) {
        bool joins = str_starts(from(unit, at), STR("__")) && is_upper_at(unit, at + 2);
        out[len++] = (char)(joins || unit.ptr[at] == '$' ? '.' : unit.ptr[at]);
        at += joins;
    }
    name->unit = (struct str){out, len};
}

static bool is_operator(struct str identifier) {
    for (size_t at = 0; at < identifier.len; at++) {
        char c = identifier.ptr[at];
        if (ispunct((unsigned char)c) && c != '_' && c != '\'')
            return true;
    }
    return false;
}

// `modules` is empty or like ".Inner.Most".
static void set_function(struct arena *arena, struct str modules, struct str bare,
                         struct name *name) {
    // The body of a function with optional arguments.
    if (bare.len > STR("_inner").len)
        str_eat_end(&bare, STR("_inner"));
    name->is_ocaml = true;
    name->is_closure = str_equal(bare, STR("fun")) || str_equal(bare, STR("anon_fn")) ||
                       str_starts(bare, STR("anon_fn[")) || str_starts(bare, STR("fn["));
    name->bare = name->is_closure ? STR("fun") : bare;
    const char *open = "";
    const char *close = "";
    if (is_operator(name->bare)) {
        // Without spaces a star would open or close a comment.
        bool starred = str_starts(bare, STR("*")) || str_ends(bare, STR("*"));
        open = starred ? "( " : "(";
        close = starred ? " )" : ")";
    }
    name->text = arena_format(arena, "%.*s%.*s.%s%.*s%s", STR_ARG(name->unit), STR_ARG(modules),
                              open, STR_ARG(name->bare), close);
    name->stable = name->text;
}

static bool parse_flat(struct arena *arena, struct str body, struct name *name) {
    size_t separator_len = 1;
    size_t at = find_separator(body);
    if (at == STR_NOWHERE) {
        separator_len = 2;
        at = find_flat_separator(body);
    }
    if (at == STR_NOWHERE || at + separator_len == body.len)
        return false;
    set_unit(arena, str_slice(body, 0, at), name);
    struct str identifier = without_stamps(from(body, at + separator_len));
    set_function(arena, STR(""), unescape(arena, identifier), name);
    return true;
}

// "D2a_let" is "let*": before the "_" stand distances in base 26, each with the bytes to insert.
static struct str decode_item(struct arena *arena, struct str item) {
    struct str insertions = {0};
    str_next(&item, '_', &insertions);
    SCOPED(buffer_release) struct buffer out = {0};
    size_t at = 0;
    while (is_upper_at(insertions, at)) {
        size_t distance = 0;
        for (; is_upper_at(insertions, at) && distance <= item.len; at++)
            distance = distance * 26 + (size_t)(insertions.ptr[at] - 'A');
        buffer_add(&out, str_slice(item, 0, distance));
        item = from(item, distance);
        for (char byte = 0; escaped_byte(insertions, at, &byte); at += 2)
            buffer_add_char(&out, byte);
    }
    buffer_add(&out, item);
    return arena_copy(arena, buffer_str(&out));
}

// Reads "3baz" or "u8A3e3e3d_".
static bool eat_item(struct arena *arena, struct str *rest, struct str *item) {
    bool is_escaped = str_eat(rest, STR("u"));
    size_t digits = 0;
    while (is_digit_at(*rest, digits))
        digits++;
    uint64_t len = 0;
    if (!str_to_u64(str_slice(*rest, 0, digits), 10, &len) || len > rest->len - digits)
        return false;
    *item = str_slice(*rest, digits, digits + len);
    *rest = from(*rest, digits + len);
    if (is_escaped)
        *item = decode_item(arena, *item);
    return true;
}

// OxCaml's tagged items, "U3FooM3BarF3baz". The stamps follow the last of them.
static bool parse_structured(struct arena *arena, struct str rest, struct name *name) {
    SCOPED(buffer_release) struct buffer modules = {0};
    struct str unit = {0};
    struct str bare = {0};
    while (is_upper_at(rest, 0)) {
        char tag = rest.ptr[0];
        struct str item = {0};
        rest = from(rest, 1);
        if (tag == 'I')
            continue; // The path of the inlined function follows.
        if (tag == 'D' || !eat_item(arena, &rest, &item))
            break;
        if (tag == 'U') {
            unit = item;
            buffer_release(&modules);
        } else if (tag == 'M' || tag == 'O') {
            buffer_format(&modules, ".%.*s", STR_ARG(item));
        } else if (tag == 'F' || tag == 'L') {
            bare = tag == 'F' ? item : STR("fun");
        }
    }
    if (unit.len == 0 || bare.len == 0)
        return false;
    set_unit(arena, unit, name);
    set_function(arena, buffer_str(&modules), bare, name);
    return true;
}

// macOS puts "_" before every symbol.
static bool eat_flat_prefix(struct str *symbol) {
    return (str_eat(symbol, STR("caml")) || str_eat(symbol, STR("_caml"))) &&
           is_upper_at(*symbol, 0);
}

static bool eat_structured_prefix(struct str *symbol) {
    return str_eat(symbol, STR("_Caml")) || str_eat(symbol, STR("__Caml"));
}

bool is_ocaml_symbol(struct str symbol) {
    return eat_structured_prefix(&symbol) || eat_flat_prefix(&symbol);
}

bool ocaml_name_parse(struct arena *arena, struct str symbol, struct name *name) {
    if (eat_structured_prefix(&symbol))
        return parse_structured(arena, symbol, name);
    return eat_flat_prefix(&symbol) && !str_contains(symbol, STR("::")) &&
           parse_flat(arena, symbol, name);
}
