#include "server/symbols/name.h"

#include "server/symbols/cxx_name.h"
#include "server/symbols/ocaml_name.h"
#include "server/symbols/rust_name.h"

#define MANGLED_START STR(" [mangled ")

// Optimizers name their copies and pieces of a function after it.
static struct str without_suffix(struct str symbol) {
    static const char *const suffixes[] = {
        " [clone .", " (.",      ".cold",    ".constprop.", ".isra.",        ".part.", ".lto_priv.",
        ".llvm.",    ".__uniq.", ".__part.", ".localalias", ".specialized.", "@plt",   "@@",
    };
    for (size_t i = 0; i < COUNT(suffixes); i++) {
        size_t at = str_find(symbol, str_from(suffixes[i]));
        if (at > 0 && at != STR_NOWHERE)
            symbol.len = at;
    }
    return symbol;
}

struct name name_parse(struct arena *arena, struct str symbol) {
    struct name name = {0};
    if (symbol.len == 0 || ocaml_name_parse(arena, symbol, &name))
        return name;
    symbol = without_suffix(str_slice(symbol, 0, str_find(symbol, MANGLED_START)));
    return rust_name_parse(arena, symbol, &name) ? name : cxx_name_parse(arena, symbol);
}

struct str name_of_function(const struct name *name) {
    return name->lambda.len > 0 ? name->lambda : name->stable;
}

struct str symbol_demangled(struct arena *arena, struct str demangled, struct str mangled) {
    return arena_format(arena, "%.*s%s%.*s]", STR_ARG(demangled), MANGLED_START.ptr,
                        STR_ARG(mangled));
}

struct str symbol_as_printed(struct str symbol) {
    size_t at = str_find(symbol, MANGLED_START);
    return at == STR_NOWHERE ? symbol : str_slice(symbol, at + MANGLED_START.len, symbol.len - 1);
}

struct str name_with_place(struct arena *arena, struct str function, struct str file,
                           uint32_t line) {
    struct str unit = function;
    if (file.len == 0 || line == 0 || !str_eat_end(&unit, STR(".fun")))
        return function;
    return arena_format(arena, "%.*s.(fun at %.*s:%u)", STR_ARG(unit),
                        STR_ARG(str_after_last(file, '/')), line);
}
