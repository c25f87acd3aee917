#include "server/source/ocaml_aliases.h"

#include "server/source/ocaml_accesses.h"
#include "server/source/ocaml_calls.h"

#include <ctype.h>

enum { DISTANCE_MAX_TOKENS = 400, USES_MAX = 64 };

static bool is_module(const struct source *source, uint32_t at) {
    return source_is_name(source, at) && isupper((unsigned char)source_text(source, at).ptr[0]);
}

// The value after the `=` or the `: TYPE =` at `sign`, if all of it is a path or `get ()`.
static struct span bound_path(const struct source *source, uint32_t sign, uint32_t position) {
    if (source_is(source, sign, ":")) {
        while (sign < position && !source_is(source, sign, "="))
            sign++;
    }
    struct span path = ocaml_path_at(source, sign + 1);
    if (path.end > path.first && source_is(source, path.end, "(") &&
        source_is(source, path.end + 1, ")"))
        path.end += 2;
    bool is_whole = source_is(source, sign, "=") && source_is(source, path.end, "in and");
    return is_whole && path.end < position ? path : (struct span){0};
}

// What an iterator goes through, if the `fun` at `keyword` is its argument and holds `position`.
static struct span iterated_path(const struct source *source, uint32_t keyword, uint32_t position) {
    uint32_t bracket = keyword - 1;
    uint32_t function = bracket - (source_is(source, bracket - 1, ":") ? 4 : 1);
    if (!source_is(source, bracket, "(") || source->accesses->partners[bracket] < position ||
        !source_is(source, function, "iter iteri map mapi"))
        return (struct span){0};
    while (source_is(source, function - 1, ".") && is_module(source, function - 2))
        function -= 2;
    return source_is(source, function - 1, "|>")
               ? ocaml_piped_path(source, function - 1)
               : ocaml_path_at(source, source->accesses->partners[bracket] + 1);
}

// The record pattern's field that binds the name at `at`, or NULL.
static const struct access *binding_field(const struct source *source, uint32_t first,
                                          uint32_t at) {
    if (!source_is(source, at + 1, "; }"))
        return NULL;
    uint32_t field = source_is(source, at - 1, "=") ? at - 2 : at;
    struct access_range before = accesses_in(source->accesses, (struct span){first, at});
    for (size_t i = before.count; i-- > 0;) {
        if (before.items[i].form == ACCESS_PATTERN && before.items[i].sign == field)
            return &before.items[i];
    }
    return NULL;
}

static uint32_t search_start(const struct definition *around, uint32_t position) {
    return position - around->first_token > DISTANCE_MAX_TOKENS ? position - DISTANCE_MAX_TOKENS
                                                                : around->first_token;
}

struct alias ocaml_alias_of(const struct source *source, uint32_t position) {
    const struct definition *around = source_definition_of(source, position);
    if (!around)
        return (struct alias){0};
    uint32_t first = search_start(around, position);
    for (uint32_t at = position; at-- > first + 2;) {
        if (source->tokens.items[at].word != source->tokens.items[position].word)
            continue;
        const struct access *field = binding_field(source, first, at);
        if (field) {
            struct span pattern = field->expression;
            bool is_let = source_is(source, pattern.first - 1, "let and");
            return (struct alias){is_let ? bound_path(source, pattern.end, position)
                                         : (struct span){0},
                                  field->sign, false};
        }
        uint32_t keyword = at - 1 - source_is(source, at - 2, "fun");
        struct span path;
        if (source_is(source, at - 1, "let and"))
            path = bound_path(source, at + 1, position);
        else if (source_is(source, keyword, "fun") && source_is(source, at + 1, "->"))
            path = iterated_path(source, keyword, position);
        else if (source_is(source, at + 1, "-> when") || source_is(source, at - 1, "| function"))
            path = (struct span){0};
        else
            continue;
        return (struct alias){path, 0, path.end == path.first};
    }
    return (struct alias){0};
}

// The last module of the path that starts at `at`. A functor's instance is like its library's own.
static struct str last_module(const struct source *source, uint32_t at) {
    while (source_is(source, at + 1, ".") && is_module(source, at + 2) &&
           !source_is(source, at + 2, "Make MakeSeeded"))
        at += 2;
    return is_module(source, at) ? source_text(source, at) : STR("");
}

// The last `module NAME = ...` before `position` counts.
static struct str resolve_module(const struct source *source, struct str name, uint32_t position) {
    const struct word *word = source_word(source, name);
    struct str module = name;
    for (uint32_t i = 0; word && i < word->uses && i < USES_MAX; i++) {
        uint32_t at = source->positions[word->first + i];
        if (at < position && source_is(source, at - 1, "module") &&
            source_is(source, at + 1, "=")) {
            struct str meant = last_module(source, at + 2);
            module = meant.len > 0 ? meant : name;
        }
    }
    str_eat_end(&module, STR("Labels"));
    return module;
}

bool ocaml_names_own_function(const struct source *source, uint32_t position) {
    const struct definition *around = source_definition_of(source, position);
    const struct word *word = &source->words.items[source->tokens.items[position].word];
    for (uint32_t i = 0; around && i < word->uses && i < USES_MAX; i++) {
        uint32_t at = source->positions[word->first + i];
        const struct definition *in =
            at < around->first_token && source_is(source, at - 1, "let rec and ]")
                ? source_definition_of(source, at)
                : NULL;
        if (in && str_equal(in->name, word->text) &&
            (in->scope.len == 0 || str_equal(in->scope, around->scope)))
            return true;
    }
    return false;
}

// The innermost container of the standard library that the function has opened around `position`.
static struct str opened_module(const struct source *source, uint32_t position) {
    const struct definition *around = source_definition_of(source, position);
    const uint32_t *partners = source->accesses->partners;
    uint32_t first = around ? search_start(around, position) : position;
    for (uint32_t at = position; at-- > first;) {
        struct str name = {0};
        if (partners[at] < at) {
            at = partners[at];
        } else if (partners[at] > at && source_is(source, at - 1, ".") &&
                   is_module(source, at - 2)) {
            name = source_text(source, at - 2);
        } else if (!source_is_name(source, at) && source_is(source, at, "open")) {
            name = last_module(source, at + 1 + source_is(source, at + 1, "!"));
        }
        struct str module = name.len > 0 ? resolve_module(source, name, at) : name;
        if (module.len > 0 && ocaml_module_holds_data(module))
            return at + 1 == position || !ocaml_names_own_function(source, position) ? module
                                                                                     : STR("");
    }
    return STR("");
}

struct str ocaml_module_of(const struct source *source, uint32_t position) {
    if (!source_is(source, position - 1, "."))
        return opened_module(source, position);
    struct str module = resolve_module(source, source_text(source, position - 2), position);
    bool prints_into_buffer =
        str_equal(module, STR("Printf")) && source_is(source, position, "bprintf");
    return prints_into_buffer ? STR("Buffer") : module;
}
