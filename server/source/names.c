#include "server/source/names.h"

#include "server/source/words.h"

#include <ctype.h>

enum {
    NAME_USES_MAX = 256, // A name used more often is taken to be still in use.
    DECLARATION_MAX_TOKENS = 32,
};

enum role name_role_after(const struct source *source, struct str owner, struct str sign) {
    if (words_have(source->is_ocaml ? "." : ". ->", sign))
        return source->is_ocaml && owner.len > 0 && isupper((unsigned char)owner.ptr[0])
                   ? ROLE_IN_MODULE
                   : ROLE_FIELD;
    return !source->is_ocaml && words_have("struct union enum", sign) ? ROLE_TAG : ROLE_PLAIN;
}

enum role name_role_at(const struct source *source, size_t at) {
    return name_role_after(source, source_text(source, at - 2), source_text(source, at - 1));
}

// After `let`, `fun` or the start of a case, with nothing but other patterns between.
static bool is_ocaml_binding(const struct source *source, size_t at) {
    for (size_t back = 1; back <= DECLARATION_MAX_TOKENS && back <= at; back++) {
        struct str text = source_text(source, at - back);
        if (words_have("let and fun for method function with", text) ||
            (words_have("|", text) && !source_is(source, at - back - 1, "[") &&
             !source_is(source, at - back + 1, "]")))
            return true;
        if (words_have("= -> in ; when", text))
            break;
    }
    return false;
}

// After a type that starts a parameter or a statement.
static bool is_c_declaration(const struct source *source, size_t at) {
    bool has_type = false;
    int open_templates = 0;
    for (size_t back = 1; back <= DECLARATION_MAX_TOKENS && back <= at; back++) {
        struct str text = source_text(source, at - back);
        open_templates += str_equal(text, STR(">")) - str_equal(text, STR("<"));
        if (words_have("( ; { }", text) || (str_equal(text, STR(",")) && open_templates == 0))
            return has_type && open_templates == 0;
        bool is_word = isalpha((unsigned char)text.ptr[0]) || text.ptr[0] == '_';
        if (is_word ? words_have("return else do delete extern", text)
                    : !words_have("* & :: < > ,", text))
            break;
        has_type |= is_word;
    }
    return false;
}

static const struct word *word_at(const struct source *source, uint32_t position) {
    return &source->words.items[source->tokens.items[position].word];
}

bool name_is_local(const struct source *source, uint32_t position) {
    const struct word *word = word_at(source, position);
    const struct definition *around = source_definition_of(source, position);
    if (!around || str_equal(around->name, word->text))
        return false;
    const uint32_t *uses = source->positions + word->first;
    size_t first = 0;
    for (size_t high = word->uses; first < high;) {
        size_t middle = (first + high) / 2;
        if (uses[middle] < around->first_token)
            first = middle + 1;
        else
            high = middle;
    }
    for (size_t i = first; i < word->uses && uses[i] <= position; i++) {
        if (name_role_at(source, uses[i]) == ROLE_PLAIN)
            return source->is_ocaml ? is_ocaml_binding(source, uses[i])
                                    : is_c_declaration(source, uses[i]);
    }
    return false;
}

bool name_declares_instance_variable(const struct source *source, uint32_t position) {
    return source->is_ocaml && source_is(source, position - 1, "mutable") &&
           source_is(source, position - 2, "val ! virtual");
}

bool name_is_declared(const struct source *source, uint32_t position) {
    const struct word *word = word_at(source, position);
    for (uint32_t i = 0; i < word->uses && i < NAME_USES_MAX; i++) {
        const struct definition *in =
            source_definition_of(source, source->positions[word->first + i]);
        if (!in || str_equal(in->name, word->text))
            return true;
    }
    return name_role_at(source, position) == ROLE_PLAIN && name_is_local(source, position);
}

// A type, as in `(s : int t)`, or a label, as in `~t:1`.
static bool names_no_ocaml_value(const struct source *source, size_t at) {
    if (source_is(source, at - 1, "~ ?"))
        return source_is(source, at + 1, ":");
    size_t before = at - 1;
    while (at - before < DECLARATION_MAX_TOKENS &&
           (source_is_name(source, before) || source_is(source, before, ". * ' _")))
        before--;
    return source_is(source, before, ":") && !source_is(source, before - 2, "~ ?");
}

enum old_name name_trace(const struct source *source, const struct definition *around,
                         struct str name, enum role was, bool is_now_local) {
    const struct word *word = source_word(source, name);
    if (!word)
        return NAME_GONE;
    enum old_name found = word->uses > NAME_USES_MAX ? NAME_STILL_LOCAL : NAME_GONE;
    for (uint32_t i = 0; i < word->uses && i < NAME_USES_MAX; i++) {
        uint32_t at = source->positions[word->first + i];
        enum role role = name_role_at(source, at);
        const struct definition *in = source_definition_of(source, at);
        if (was != ROLE_PLAIN) {
            if (role == was || (!in && role == ROLE_PLAIN))
                return NAME_STILL_SHARED;
            continue;
        }
        // In C, what another function uses and does not declare comes from a header.
        bool is_global = in ? in != around && (str_equal(in->name, name) ||
                                               (!source->is_ocaml && !name_is_local(source, at)))
                            : !source->is_ocaml;
        is_global |= name_declares_instance_variable(source, at);
        if (role == ROLE_PLAIN && is_global && !is_now_local)
            return NAME_STILL_SHARED;
        if (role == ROLE_PLAIN && in == around &&
            !(source->is_ocaml && names_no_ocaml_value(source, at)))
            found = NAME_STILL_LOCAL;
    }
    return found;
}
