#include "server/tsan/escapes.h"

#include "common/json.h"

#include <string.h>

enum { ENTITY_MAX_BYTES = 10, TAG_MAX_BYTES = 1024 };

// No C++ name holds a closing tag or a line break, so these tell a page from a template.
static bool has_tags(struct str text) {
    for (const char *at; text.len > 0 && (at = memchr(text.ptr, '<', text.len));) {
        text = str_slice(text, (size_t)(at - text.ptr) + 1, text.len);
        if (text.len > 1 && (text.ptr[0] == '/' || text.ptr[0] == 'b' || text.ptr[0] == 's') &&
            (text.ptr[0] == '/' || str_starts(text, STR("br>")) || str_starts(text, STR("br/>")) ||
             str_starts(text, STR("br />")) || str_starts(text, STR("span class=")) ||
             str_starts(text, STR("span style="))))
            return true;
    }
    return false;
}

bool escapes_may_occur(struct str text) {
    return text.len > 0 &&
           (memchr(text.ptr, '\\', text.len) || memchr(text.ptr, ';', text.len) || has_tags(text));
}

// What stands around a string stays: in a log of one record a line, it tells processes apart.
static bool undo_json(struct str line, struct buffer *out) {
    bool has_changed = false;
    for (size_t at; (at = str_find(line, STR("\""))) != STR_NOWHERE;) {
        json_error_t end;
        SCOPED(json_release)
        json_t *string =
            json_loadb(line.ptr + at, line.len - at,
                       JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &end);
        if (!string)
            break;
        struct str text = json_str(string);
        size_t first_break = str_find(text, STR("\n"));
        bool holds_json = str_contains(text, STR("\"")) && str_contains(text, STR("\\"));
        bool has_lines = holds_json || (first_break != STR_NOWHERE && first_break + 1 < text.len);
        has_changed |= text.len + 2 < (size_t)end.position;
        buffer_add(out, str_slice(line, 0, at + 1));
        buffer_add(out, has_lines ? STR("\n") : STR(""));
        buffer_add(out, text);
        buffer_add(out, has_lines ? STR("\n\"") : STR("\""));
        line = str_slice(line, at + (size_t)end.position, line.len);
    }
    buffer_add(out, line);
    return has_changed;
}

static void add_character(struct buffer *out, uint64_t code) {
    static const unsigned leads[] = {0, 0xc0, 0xe0, 0xf0};
    unsigned more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    buffer_add_char(out, (char)(leads[more] | code >> 6 * more));
    while (more-- > 0)
        buffer_add_char(out, (char)(0x80 | (code >> 6 * more & 0x3f)));
}

// Moves "&lt;" or "&#60;" from the front of `*text` to `out`.
static bool undo_entity(struct str *text, struct buffer *out) {
    static const char *const named[][2] = {{"lt", "<"},    {"gt", ">"},   {"amp", "&"},
                                           {"quot", "\""}, {"apos", "'"}, {"nbsp", " "}};
    size_t end = str_find(str_slice(*text, 0, ENTITY_MAX_BYTES), STR(";"));
    struct str name = str_slice(*text, 1, end == STR_NOWHERE ? 1 : end);
    uint64_t code = 0;
    for (size_t i = 0; i < COUNT(named); i++)
        code = str_equal(name, str_from(named[i][0])) ? (uint64_t)named[i][1][0] : code;
    unsigned base = str_eat(&name, STR("#x")) ? 16 : str_eat(&name, STR("#")) ? 10 : 0;
    if ((base > 0 && !str_to_u64(name, base, &code)) || code == 0 || code > 0x10ffff)
        return false;
    add_character(out, code);
    *text = str_slice(*text, end + 1, text->len);
    return true;
}

// Drops one of HTML's tags from the front of `*text`. Others stay: JUnit has reports in attributes.
static bool undo_tag(struct str *text, struct buffer *out) {
    static const struct {
        const char *name, *text;
    } tags[] = {{"span", ""},   {"a", ""},     {"b", ""},     {"i", ""},    {"em", ""},
                {"strong", ""}, {"font", ""},  {"code", ""},  {"td", ""},   {"br", "\n"},
                {"p", "\n"},    {"div", "\n"}, {"pre", "\n"}, {"tr", "\n"}, {"li", "\n"}};
    size_t end = str_find(str_slice(*text, 0, TAG_MAX_BYTES), STR(">"));
    struct str tag = str_slice(*text, 1, end == STR_NOWHERE ? 1 : end);
    str_eat(&tag, STR("/"));
    str_eat_end(&tag, STR("/"));
    struct str name = str_slice(tag, 0, str_find(tag, STR(" ")));
    for (size_t i = 0; i < COUNT(tags); i++) {
        if (str_equal_fold(name, str_from(tags[i].name))) {
            buffer_add(out, str_from(tags[i].text));
            *text = str_slice(*text, end + 1, text->len);
            return true;
        }
    }
    return false;
}

static bool undo_markup(struct str line, struct buffer *out) {
    // In escaped text each "<" is a tag's. Elsewhere it shows that a name means all that it holds.
    struct str trimmed = str_trim(line);
    if (str_contains(line, STR("<")) && !str_starts(trimmed, STR("<")) &&
        !str_ends(trimmed, STR(">")) && !str_contains(line, STR("<span ")) &&
        !str_contains(line, STR("<a href=")) && !str_contains(line, STR("&lt;")))
        return false;
    bool is_page = has_tags(line);
    bool has_changed = false;
    while (line.len > 0) {
        char c = line.ptr[0];
        if ((c == '&' && undo_entity(&line, out)) ||
            (c == '<' && is_page && undo_tag(&line, out))) {
            has_changed = true;
        } else {
            buffer_add_char(out, c);
            line = (struct str){line.ptr + 1, line.len - 1};
        }
    }
    return has_changed;
}

bool escapes_undo(struct str line, struct buffer *out) {
    if (!escapes_may_occur(line))
        return false;
    if (str_contains(line, STR("\\")) && undo_json(line, out))
        return true;
    buffer_release(out);
    return undo_markup(line, out);
}
