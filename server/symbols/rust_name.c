#include "server/symbols/rust_name.h"

#include "common/buffer.h"

static bool eat_hash(struct str *symbol) {
    size_t at = str_find_last(*symbol, STR("::h"));
    uint64_t hash = 0;
    if (at == STR_NOWHERE || at == 0 || symbol->len - at != STR("::h0123456789abcdef").len ||
        !str_to_u64(str_slice(*symbol, at + STR("::h").len, symbol->len), 16, &hash))
        return false;
    symbol->len = at;
    return true;
}

// A C++ demangler leaves Rust's own escapes in place.
static struct name legacy_name(struct arena *arena, struct str path) {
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
                         .is_rust = true,
                         .is_closure = str_ends(text, STR("{{closure}}"))};
}

// gcc's "<lambda()>::operator()" and "f()::<unnamed>" are C++.
static bool is_v0(struct str text) {
    if (str_contains(text, STR("<lambda")) || str_contains(text, STR("<unnamed")))
        return false;
    return (str_starts(text, STR("<")) && str_contains(text, STR(">::"))) ||
           str_contains(text, STR("::<")) || str_contains(text, STR("::{closure#"));
}

// Drops text up to the ">" that closes an open "<", and that too.
static void skip_to_closing(struct str *rest) {
    for (size_t depth = 1; rest->len > 0 && depth > 0;) {
        if (str_eat(rest, STR("->")))
            continue;
        depth += rest->ptr[0] == '<';
        depth -= rest->ptr[0] == '>';
        *rest = str_slice(*rest, 1, rest->len);
    }
}

// "<dock::Gauge<u8> as dock::Meter>::level::<f32>" is "dock::Gauge::level".
static struct name v0_name(struct arena *arena, struct str text) {
    SCOPED(buffer_release) struct buffer out = {0};
    struct str rest = text;
    while (str_eat(&rest, STR("<")) || str_eat(&rest, STR("&mut ")) || str_eat(&rest, STR("&")) ||
           str_eat(&rest, STR("dyn ")))
        continue;
    while (rest.len > 0) {
        if (str_eat(&rest, STR("::<")) || str_eat(&rest, STR("<")) || str_eat(&rest, STR(" as "))) {
            skip_to_closing(&rest);
        } else if (str_starts(rest, STR("#"))) { // A closure's number changes with an edit.
            rest = str_slice(rest, str_find(rest, STR("}")), rest.len);
        } else if (!str_eat(&rest, STR(">"))) {
            buffer_add_char(&out, rest.ptr[0]);
            rest = str_slice(rest, 1, rest.len);
        }
    }
    struct str stable = out.len > 0 ? arena_copy(arena, buffer_str(&out)) : text;
    return (struct name){.text = text,
                         .stable = stable,
                         .bare = str_after_last(stable, ':'),
                         .is_rust = true,
                         .is_closure = str_ends(stable, STR("{closure}"))};
}

bool rust_name_parse(struct arena *arena, struct str symbol, struct name *name) {
    if (eat_hash(&symbol))
        *name = legacy_name(arena, symbol);
    else if (is_v0(symbol))
        *name = v0_name(arena, symbol);
    struct str path = name->stable;
    str_eat(&path, STR("<"));
    name->scope = str_slice(path, 0, str_find(path, STR("::")));
    return name->is_rust;
}
