#include "server/documents/suppression_pattern.h"

#include <ctype.h>

// What a pattern or a line of the file cannot hold becomes a wildcard.
static struct str literal(struct arena *arena, struct str text) {
    struct str copy = arena_copy(arena, text);
    for (char *c = (char *)copy.ptr; c < copy.ptr + copy.len; c++) {
        if (*c == '$' || (unsigned char)*c < ' ')
            *c = '*';
    }
    return copy;
}

// Drops "_412" from the end of `*symbol` if it is there.
static bool eat_stamp(struct str *symbol) {
    size_t end = symbol->len;
    while (end > 0 && isdigit((unsigned char)symbol->ptr[end - 1]))
        end--;
    struct str start = str_slice(*symbol, 0, end);
    if (end == symbol->len || !str_eat_end(&start, STR("_")))
        return false;
    *symbol = start;
    return true;
}

// A stamp is any number. One pattern for each first digit keeps `store` from finding `store_all`.
static bool add_stamped(struct arena *arena, str_vec *patterns, struct str symbol) {
    // Flambda 2 writes two stamps and this ending, and counts from 0.
    bool is_code = str_eat_end(&symbol, STR("_code"));
    if (!eat_stamp(&symbol) || (is_code && !eat_stamp(&symbol)))
        return false;
    for (int digit = is_code ? 0 : 1; digit <= 9; digit++)
        VEC_PUSH(arena, patterns, arena_format(arena, "^%.*s_%d", STR_ARG(symbol), digit));
    return true;
}

str_vec suppression_function_patterns(struct arena *arena, struct str symbol) {
    str_vec patterns = {0};
    struct str text = literal(arena, symbol);
    if (text.len == 0 ||
        (name_parse(arena, symbol).is_ocaml && add_stamped(arena, &patterns, text)))
        return patterns;
    // The matcher never goes back, so after a wildcard it can stop short of the end.
    bool has_wildcard = str_contains(text, STR("*"));
    VEC_PUSH(arena, &patterns,
             arena_format(arena, "^%.*s%s", STR_ARG(text), has_wildcard ? "" : "$"));
    return patterns;
}

str_vec suppression_library_patterns(struct arena *arena, struct str name) {
    str_vec patterns = {0};
    struct str library = literal(arena, name);
    if (library.len == 0)
        return patterns;
    // The name does not say whether the library is OCaml's or C's.
    struct str unit =
        arena_format(arena, "^caml%c%s", toupper((unsigned char)library.ptr[0]), library.ptr + 1);
    VEC_PUSH(arena, &patterns, arena_format(arena, "%s__", unit.ptr));
    VEC_PUSH(arena, &patterns, arena_format(arena, "%s.", unit.ptr));
    str_eat(&library, STR("lib"));
    VEC_PUSH(arena, &patterns, arena_format(arena, "/lib%.*s.so", STR_ARG(library)));
    return patterns;
}

bool suppression_matches(struct str pattern, struct str text) {
    bool is_at_start = str_eat(&pattern, STR("^")), is_at_end = str_eat_end(&pattern, STR("$"));
    is_at_end &= !str_ends(pattern, STR("*"));
    for (struct str piece; str_next(&pattern, '*', &piece); is_at_start = false) {
        size_t at = piece.len > 0 ? str_find(text, piece) : 0;
        if (at == STR_NOWHERE || (is_at_start && at > 0))
            return false;
        text = str_slice(text, at + piece.len, text.len);
    }
    return !is_at_end || text.len == 0;
}

struct str suppression_start(struct str pattern) {
    if (!str_eat(&pattern, STR("^")))
        return STR("");
    str_eat_end(&pattern, STR("$"));
    return str_slice(pattern, 0, str_find(pattern, STR("*")));
}
