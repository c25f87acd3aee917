#include "server/source/renaming.h"

#include "server/source/names.h"
#include "server/source/words.h"

#include <ctype.h>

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

static enum role role_in_line(const struct edit *edit, size_t index) {
    const struct sought *items = edit->line->items;
    return name_role_after(edit->source, index > 1 ? items[index - 2].text : STR(""),
                           index > 0 ? items[index - 1].text : STR(""));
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
    bool is_plain = is_swapped && name_role_at(source, at) == ROLE_PLAIN;
    bool is_now_local = is_plain && name_is_local(source, at);
    enum old_name old =
        name_trace(source, edit->around, sought->text, role_in_line(edit, index), is_now_local);
    if (old == NAME_STILL_SHARED || (old != NAME_GONE && is_swapped && is_first_name))
        return FATE_OTHER_DATA;
    if (is_first_name && is_plain && !is_now_local &&
        anchor_follows_definition(edit->anchor, now->text))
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
