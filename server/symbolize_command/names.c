#include "server/symbolize_command/names.h"

#include "server/symbols/ocaml_name.h"

#include <ctype.h>
#include <inttypes.h>

// perf turns "camlDune__exe__Main__fun_12" into "Dune.exe.Main.fun_12".
struct str symbol_from_perf(struct arena *arena, struct str symbol) {
    uint64_t stamp = 0;
    bool is_ocaml = symbol.len > 0 && isupper((unsigned char)symbol.ptr[0]) &&
                    str_contains(symbol, STR(".")) &&
                    (str_to_u64(str_after_last(symbol, '_'), 10, &stamp) ||
                     str_ends(symbol, STR(".entry")) || str_ends(symbol, STR("code_begin")));
    if (!is_ocaml)
        return symbol;
    const char *prefix = str_eat(&symbol, STR("Dune.exe.")) ? "camlDune__exe__" : "caml";
    return arena_format(arena, "%s%.*s", prefix, STR_ARG(symbol));
}

bool symbol_is_closure(struct arena *arena, struct str symbol) {
    struct name name;
    return ocaml_name_parse(arena, symbol, &name) && name.is_closure;
}

static bool is_own_file(const struct name *name, struct str file) {
    file = str_after_last(file, '/');
    return str_equal_fold(str_slice(file, 0, str_find(file, STR("."))),
                          str_after_last(name->unit, '.'));
}

struct str name_for_log(struct arena *arena, struct str symbol, const struct answer *answer,
                        struct line_row seen) {
    struct name name;
    if (!ocaml_name_parse(arena, symbol, &name))
        return symbol;
    if (answer && answer->rows.first.line > 0)
        seen = answer->rows.first;
    else if (!is_own_file(&name, seen.file))
        return name.text;
    return name_with_place(arena, name.text, seen.file, seen.line);
}

struct str name_for_profile(struct arena *arena, struct str symbol, const struct answer *answer) {
    struct name name;
    if (!ocaml_name_parse(arena, symbol, &name))
        return symbol;
    if (name.is_closure && answer && answer->rows.first.line > 0)
        return arena_format(arena, "%.*s@%.*s:%" PRIu32, STR_ARG(name.text),
                            STR_ARG(str_after_last(answer->rows.first.file, '/')),
                            answer->rows.first.line);
    // An operator stands in brackets.
    size_t bracket = str_find(name.text, STR("("));
    if (bracket == STR_NOWHERE)
        return name.text;
    return arena_format(arena, "%.*s%.*s", STR_ARG(str_slice(name.text, 0, bracket)),
                        STR_ARG(name.bare));
}

static bool is_symbol_char(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '.' || c == '$';
}

// A stamp or "entry" tells a symbol from a file's name.
void names_write_text(struct arena *arena, struct str text, struct buffer *out) {
    for (size_t at; (at = str_find(text, STR("caml"))) != STR_NOWHERE;) {
        size_t end = at;
        while (end < text.len && is_symbol_char(text.ptr[end]))
            end++;
        struct str word = str_slice(text, at, end);
        bool is_symbol = (at == 0 || !is_symbol_char(text.ptr[at - 1])) &&
                         (isdigit((unsigned char)text.ptr[end - 1]) ||
                          str_ends(word, STR("entry")) || str_ends(word, STR("_code")));
        struct name name;
        buffer_add(out, str_slice(text, 0, at));
        buffer_add(out, is_symbol && ocaml_name_parse(arena, word, &name) ? name.text : word);
        text = str_slice(text, end, text.len);
    }
    buffer_add(out, text);
}
