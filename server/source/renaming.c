#include "server/source/renaming.h"

#include "common/buffer.h"
#include "server/source/words.h"

#include <ctype.h>

enum {
    NAME_USES_MAX = 256, // A name used more often is taken to be still in use.
    DECLARATION_MAX_TOKENS = 32,
};

struct edit {
    const struct anchor *anchor;
    const struct pattern *line;
    const struct source *source;
    const struct alignment *alignment;
    const struct definition *around;
};

bool token_is_layout(struct str text) {
    return words_have("( ) { } | ; ;; begin end", text);
}

static bool is_capital(struct str text) {
    return text.len > 0 && isupper((unsigned char)text.ptr[0]);
}

// A field `length`, `List.length` and a variable `length` are three names.
enum role { ROLE_PLAIN, ROLE_FIELD, ROLE_IN_MODULE, ROLE_TAG };

static enum role role_after(const struct source *source, struct str owner, struct str sign) {
    if (words_have(source->is_ocaml ? "." : ". ->", sign))
        return source->is_ocaml && is_capital(owner) ? ROLE_IN_MODULE : ROLE_FIELD;
    return !source->is_ocaml && words_have("struct union enum", sign) ? ROLE_TAG : ROLE_PLAIN;
}

static enum role role_at(const struct source *source, size_t at) {
    return role_after(source, source_text(source, at - 2), source_text(source, at - 1));
}

static enum role role_in_line(const struct edit *edit, size_t index) {
    const struct sought *items = edit->line->items;
    return role_after(edit->source, index > 1 ? items[index - 2].text : STR(""),
                      index > 0 ? items[index - 1].text : STR(""));
}

// After `let` or `fun`, with nothing but other patterns between.
static bool is_ocaml_binding(const struct source *source, size_t at) {
    for (size_t back = 1; back <= DECLARATION_MAX_TOKENS && back <= at; back++) {
        struct str text = source_text(source, at - back);
        if (words_have("let and fun for method", text))
            return true;
        if (words_have("= -> in ;", text))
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

// Whether the name at `position` is a parameter or a variable of the function that it stands in.
static bool is_local(const struct edit *edit, uint32_t position) {
    const struct source *source = edit->source;
    const struct word *word = &source->words.items[source->tokens.items[position].word];
    if (!edit->around || str_equal(edit->around->name, word->text))
        return false;
    for (uint32_t i = 0; i < word->uses && i < NAME_USES_MAX; i++) {
        uint32_t at = source->positions[word->first + i];
        if (at >= edit->around->first_token && role_at(source, at) == ROLE_PLAIN)
            return at <= position &&
                   (source->is_ocaml ? is_ocaml_binding(source, at) : is_c_declaration(source, at));
    }
    return false;
}

enum old_name { NAME_GONE, NAME_STILL_LOCAL, NAME_STILL_SHARED };

// What became of a name that the line has lost. Only one that is gone can have been renamed; if a
// global or a field is still there, the line now touches other data. Where a local has taken its
// place, a namesake outside the function says nothing: parameters are often called as types are.
static enum old_name trace_name(const struct edit *edit, size_t index, bool is_now_local) {
    const struct source *source = edit->source;
    const struct sought *sought = &edit->line->items[index];
    const struct word *word = source_word(source, sought->text);
    if (!word)
        return NAME_GONE;
    enum role was = role_in_line(edit, index);
    enum old_name found = word->uses > NAME_USES_MAX ? NAME_STILL_LOCAL : NAME_GONE;
    for (uint32_t i = 0; i < word->uses && i < NAME_USES_MAX; i++) {
        uint32_t at = source->positions[word->first + i];
        enum role role = role_at(source, at);
        const struct definition *in = source_definition_of(source, at);
        if (was != ROLE_PLAIN) {
            if (role == was || (!in && role == ROLE_PLAIN))
                return NAME_STILL_SHARED;
            continue;
        }
        bool is_global =
            in ? str_equal(in->name, sought->text) && in != edit->around : !source->is_ocaml;
        if (role == ROLE_PLAIN && is_global && !is_now_local)
            return NAME_STILL_SHARED;
        if (role == ROLE_PLAIN && in == edit->around)
            found = NAME_STILL_LOCAL;
    }
    return found;
}

// Whether every use of the name in the line became the same new name.
static bool is_renamed_alike(const struct edit *edit, size_t index) {
    const struct token *tokens = edit->source->tokens.items;
    const struct sought *items = edit->line->items;
    const uint32_t *positions = edit->alignment->positions;
    for (size_t i = 0; i < index; i++) {
        if (positions[i] != ALIGN_ABSENT && str_equal(items[i].text, items[index].text) &&
            tokens[positions[i]].word != items[i].word)
            return tokens[positions[i]].word == tokens[positions[index]].word;
    }
    return true;
}

// A value that was already defined beside the line is not the line's data under a new name.
static bool was_defined_nearby(const struct anchor *anchor, struct str name) {
    SCOPED(buffer_release) struct buffer definition = {0};
    buffer_format(&definition, "let %.*s = ", STR_ARG(name));
    return str_contains(anchor->before, buffer_str(&definition));
}

enum fate { FATE_KEPT, FATE_RENAMED, FATE_CHANGED, FATE_OTHER_DATA };

static enum fate find_fate(const struct edit *edit, size_t index, bool is_first_name) {
    const struct source *source = edit->source;
    const struct sought *sought = &edit->line->items[index];
    uint32_t at = edit->alignment->positions[index];
    const struct word *now =
        at == ALIGN_ABSENT ? NULL : &source->words.items[source->tokens.items[at].word];
    if (now && source->tokens.items[at].word == sought->word)
        return FATE_KEPT;
    if (!sought->is_name)
        return FATE_CHANGED;
    bool is_swapped = now && now->is_name;
    bool is_plain = is_swapped && role_at(source, at) == ROLE_PLAIN;
    bool is_now_local = is_plain && is_local(edit, at);
    enum old_name old = trace_name(edit, index, is_now_local);
    if (old == NAME_STILL_SHARED || (old != NAME_GONE && is_swapped && is_first_name))
        return FATE_OTHER_DATA;
    if (is_first_name && is_plain && !is_now_local && was_defined_nearby(edit->anchor, now->text))
        return FATE_OTHER_DATA;
    bool is_renamed = is_swapped && old == NAME_GONE && is_renamed_alike(edit, index) &&
                      (!source->is_ocaml || is_capital(sought->text) == is_capital(now->text));
    return is_renamed ? FATE_RENAMED : FATE_CHANGED;
}

// The tokens that the file has between the aligned ones.
static int count_inserted(const struct edit *edit) {
    int count = 0;
    uint32_t last = ALIGN_ABSENT;
    for (size_t i = 0; i < edit->line->count; i++) {
        uint32_t at = edit->alignment->positions[i];
        if (at == ALIGN_ABSENT)
            continue;
        for (uint32_t between = last + 1; last != ALIGN_ABSENT && between < at; between++)
            count += !token_is_layout(source_text(edit->source, between));
        last = at;
    }
    return count;
}

int renaming_fit(const struct anchor *anchor, const struct pattern *line,
                 const struct source *source, const struct alignment *alignment,
                 const struct definition *around) {
    const struct edit edit = {anchor, line, source, alignment, around};
    int fates[FATE_OTHER_DATA] = {0};
    bool is_first_name = true;
    bool has_kept_name = false;
    for (size_t i = 0; i < line->count; i++) {
        if (token_is_layout(line->items[i].text))
            continue;
        enum fate fate = find_fate(&edit, i, is_first_name);
        if (fate == FATE_OTHER_DATA)
            return 0;
        fates[fate]++;
        has_kept_name |= line->items[i].is_name && fate == FATE_KEPT;
        is_first_name &= !line->items[i].is_name;
    }
    int same = fates[FATE_KEPT] + fates[FATE_RENAMED];
    if (fates[FATE_RENAMED] == 0)
        return same + fates[FATE_CHANGED] == 0 ? 100 : 100 * same / (same + fates[FATE_CHANGED]);
    // Any name aligns with any other, so a renamed line has little but its shape to show.
    int different = fates[FATE_CHANGED] + count_inserted(&edit);
    return !has_kept_name && different > 0 ? 0 : 100 * same / (same + different) - 1;
}
