#include "server/symbols/name.h"

#include "common/buffer.h"
#include "server/symbols/cxx_name.h"
#include "server/symbols/ocaml_name.h"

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

static bool eat_rust_hash(struct str *symbol) {
    size_t at = str_find_last(*symbol, STR("::h"));
    uint64_t hash = 0;
    if (at == STR_NOWHERE || at == 0 || symbol->len - at != STR("::h0123456789abcdef").len ||
        !str_to_u64(str_slice(*symbol, at + STR("::h").len, symbol->len), 16, &hash))
        return false;
    symbol->len = at;
    return true;
}

// A C++ demangler leaves Rust's own escapes in place.
static struct name rust_name(struct arena *arena, struct str path) {
    static const char *const escapes[][2] = {
        {"_$LT$", "<"}, {"_$u7b$", "{"}, {"$LT$", "<"},  {"$GT$", ">"},
        {"$LP$", "("},  {"$RP$", ")"},   {"$RF$", "&"},  {"$BP$", "*"},
        {"$C$", ","},   {"$u20$", " "},  {"$u27$", "'"}, {"$u5b$", "["},
        {"$u5d$", "]"}, {"$u7b$", "{"},  {"$u7d$", "}"}, {"..", "::"},
    };
    SCOPED(buffer_release) struct buffer out = {0};
    while (path.len > 0) {
        size_t i = 0;
        while (i < COUNT(escapes) && !str_eat(&path, str_from(escapes[i][0])))
            i++;
        if (i < COUNT(escapes)) {
            buffer_add(&out, str_from(escapes[i][1]));
        } else {
            buffer_add_char(&out, path.ptr[0]);
            path = str_slice(path, 1, path.len);
        }
    }
    struct str text = arena_copy(arena, buffer_str(&out));
    return (struct name){.text = text,
                         .stable = text,
                         .bare = str_after_last(text, ':'),
                         .is_closure = str_ends(text, STR("{{closure}}"))};
}

struct name name_parse(struct arena *arena, struct str symbol) {
    struct name name = {0};
    if (symbol.len == 0 || ocaml_name_parse(arena, symbol, &name))
        return name;
    symbol = without_suffix(symbol);
    return eat_rust_hash(&symbol) ? rust_name(arena, symbol) : cxx_name_parse(arena, symbol);
}

struct str name_with_place(struct arena *arena, struct str function, struct str file,
                           uint32_t line) {
    struct str unit = function;
    if (file.len == 0 || line == 0 || !str_eat_end(&unit, STR(".fun")))
        return function;
    return arena_format(arena, "%.*s.(fun at %.*s:%u)", STR_ARG(unit),
                        STR_ARG(str_after_last(file, '/')), line);
}
