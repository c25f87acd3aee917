#include "server/tsan/frame.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

static size_t hex_len(struct str text) {
    size_t len = 0;
    while (len < text.len && isxdigit((unsigned char)text.ptr[len]))
        len++;
    return len;
}

// Drops `opening`, hex digits and ")" from the front of `*text`.
static bool eat_hex_group(struct str *text, struct str opening) {
    struct str rest = *text;
    if (!str_eat(&rest, opening) || hex_len(rest) == 0)
        return false;
    rest = str_slice(rest, hex_len(rest), rest.len);
    if (!str_eat(&rest, STR(")")))
        return false;
    *text = rest;
    return true;
}

size_t frame_len(struct str text) {
    size_t len = text.len;
    struct str rest = str_after_last(text, '\t');
    if (!str_contains(rest, STR("+0x")))
        rest = text;
    for (size_t at; (at = str_find(rest, STR("+0x"))) != STR_NOWHERE;) {
        rest = str_slice(rest, at, rest.len);
        if (!eat_hex_group(&rest, STR("+0x"))) {
            rest = str_slice(rest, 1, rest.len);
            continue;
        }
        eat_hex_group(&rest, STR(" (BuildId: "));
        len = text.len - rest.len;
        // A name or a folder may hold such a group too, but then no space follows.
        if (str_starts(rest, STR(" ")))
            break;
    }
    return len;
}

static struct str known(struct str text) {
    bool is_unknown = str_equal(text, STR("<null>")) || str_equal(text, STR("??"));
    return is_unknown ? (struct str){0} : text;
}

// Moves a final `opening` ... ")" from `*text` to `*inside`.
static bool take_labelled(struct str *text, struct str opening, struct str *inside) {
    size_t at = str_ends(*text, STR(")")) ? str_find_last(*text, STR("(")) : STR_NOWHERE;
    struct str group = str_slice(*text, at, text->len - 1);
    if (!str_eat(&group, opening))
        return false;
    *inside = group;
    *text = str_trim(str_slice(*text, 0, at));
    return true;
}

// Where the group that ends `text` opens. A module's path may hold parentheses of its own.
static size_t find_group(struct str text) {
    size_t rooted = str_find_last(text, STR(" (/"));
    if (rooted != STR_NOWHERE)
        return rooted + 1;
    size_t depth = 0;
    size_t innermost = STR_NOWHERE;
    for (size_t at = text.len; at-- > 0;) {
        if (text.ptr[at] == ')')
            depth++;
        if (text.ptr[at] != '(')
            continue;
        depth -= depth > 0;
        if (at > 0 && !isspace((unsigned char)text.ptr[at - 1]))
            continue;
        if (depth == 0)
            return at;
        if (innermost == STR_NOWHERE)
            innermost = at;
    }
    return innermost;
}

static struct str without_architecture(struct str module) {
    static const char *const names[] = {":arm64", ":arm64e", ":x86_64", ":x86_64h"};
    for (size_t i = 0; i < COUNT(names); i++)
        str_eat_end(&module, str_from(names[i]));
    return module;
}

static bool take_module(struct str *text, struct frame *frame) {
    size_t at = str_ends(*text, STR(")")) ? find_group(*text) : STR_NOWHERE;
    if (at == STR_NOWHERE)
        return false;
    struct str group = str_slice(*text, at + 1, text->len - 1);
    size_t plus = str_find_last(group, STR("+0x"));
    uint64_t offset = 0;
    if (plus != STR_NOWHERE && str_to_u64(str_slice(group, plus + 3, group.len), 16, &offset)) {
        frame->module = known(without_architecture(str_slice(group, 0, plus)));
        frame->offset = frame->module.len > 0 ? offset : 0;
    } else if (!str_starts(group, STR("0x")) && !str_starts(group, STR("<"))) {
        return false;
    }
    *text = str_trim(str_slice(*text, 0, at));
    return true;
}

// Moves a final `separator` and number from `*text` to `*number`.
static bool take_number(struct str *text, char separator, uint32_t *number) {
    struct str digits = str_after_last(*text, separator);
    uint64_t value = 0;
    if (digits.len == text->len || !str_to_u64(digits, 10, &value))
        return false;
    *number = value <= UINT32_MAX ? (uint32_t)value : 0;
    text->len -= digits.len + 1;
    return true;
}

// Moves ":10", ":10:42", ":?" or "(10,42)" from the end of `*text` to the frame.
static bool take_line(struct str *text, struct frame *frame) {
    if (str_eat_end(text, STR(":?")))
        return true;
    struct str rest = *text;
    bool in_parentheses = str_eat_end(&rest, STR(")"));
    uint32_t line = 0;
    uint32_t column = 0;
    if (in_parentheses) {
        take_number(&rest, ',', &column);
        if (!take_number(&rest, '(', &line))
            return false;
    } else if (!take_number(&rest, ':', &column)) {
        return false;
    } else if (!take_number(&rest, ':', &line)) {
        line = column;
        column = 0;
    }
    frame->line = line;
    frame->column = line > 0 ? column : 0;
    *text = rest;
    return true;
}

static bool has_any(struct str text, const char *characters) {
    for (; *characters; characters++) {
        if (str_contains(text, (struct str){characters, 1}))
            return true;
    }
    return false;
}

static bool is_path(struct str word) {
    if (str_starts(word, STR("<")) && str_ends(word, STR(">")))
        return true;
    return str_equal(word, STR("??")) || (has_any(word, "./") && !str_ends(word, STR(")")));
}

// The space between the function and the file, either of which may hold spaces.
static size_t find_border(struct str text) {
    size_t first = str_find(text, STR(" "));
    size_t last = str_find_last(text, STR(" "));
    if (first == last || str_ends(text, STR(" <null>")))
        return last;
    size_t rooted = str_find(text, STR(" /"));
    if (rooted == STR_NOWHERE)
        rooted = str_find(text, STR(" ../"));
    if (rooted != STR_NOWHERE && !str_starts(str_slice(text, rooted + 2, text.len), STR(" ")))
        return rooted;
    // Names from C and OCaml hold no space; all others that do show one of these characters.
    return has_any(text, "(<#:@[") ? last : first;
}

static bool read_place(struct str text, struct frame *frame) {
    bool has_line = take_line(&text, frame);
    size_t border = str_find(text, STR("\t"));
    bool is_exact = border != STR_NOWHERE;
    if (!is_exact)
        border = find_border(text);
    if (!is_exact && !has_line && !is_path(str_after_last(text, ' ')))
        border = STR_NOWHERE;
    struct str file =
        border == STR_NOWHERE ? (struct str){0} : str_trim(str_slice(text, border + 1, text.len));
    frame->symbol = known(str_trim(str_slice(text, 0, border)));
    frame->file = known(file);
    if (frame->file.len == 0)
        frame->line = frame->column = 0; // macOS prints junk there.
    return file.len > 0 && (is_exact || has_line || frame->file.len == 0);
}

// AddressSanitizer's template starts with "0xPC in ", and llvm-symbolizer's with "0xPC ".
static struct str without_address(struct str text) {
    struct str rest = text;
    if (!str_eat(&rest, STR("0x")) || hex_len(rest) == 0)
        return text;
    rest = str_slice(rest, hex_len(rest), rest.len);
    return str_eat(&rest, STR(" in ")) || str_eat(&rest, STR(" ")) ? str_trim(rest) : text;
}

bool frame_read(struct str text, struct frame *frame) {
    text = without_address(text);
    take_labelled(&text, STR("(BuildId: "), &frame->build_id);
    bool has_module = take_module(&text, frame);
    struct str discriminator;
    take_labelled(&text, STR("(discriminator "), &discriminator);
    return read_place(text, frame) || has_module;
}

// A binary's names can hold anything, and a line break would start another frame.
static void write_name(struct buffer *out, struct str name) {
    size_t start = out->len;
    buffer_add(out, name.len > 0 ? name : STR("<null>"));
    for (size_t i = start; i < out->len; i++) {
        if (out->ptr[i] == '\0' || strchr("\t\n\r\033", out->ptr[i]))
            out->ptr[i] = '?';
    }
}

static void write_with(struct buffer *out, const struct frame *frame, char border) {
    write_name(out, frame->symbol);
    buffer_add_char(out, border);
    write_name(out, frame->file);
    if (frame->file.len > 0 && frame->line > 0)
        buffer_format(out, ":%" PRIu32, frame->line);
    if (frame->file.len > 0 && frame->line > 0 && (frame->column > 0 || border == '\t'))
        buffer_format(out, ":%" PRIu32, frame->column);
    if (frame->file.len > 0 && frame->line == 0 && border == '\t')
        buffer_add(out, STR(":?"));
    if (frame->module.len > 0) {
        buffer_add(out, STR(" ("));
        write_name(out, frame->module);
        buffer_format(out, "+0x%" PRIx64 ")", frame->offset);
    }
    if (frame->build_id.len > 0) {
        buffer_add(out, STR(" (BuildId: "));
        write_name(out, frame->build_id);
        buffer_add_char(out, ')');
    }
}

void frame_write(struct buffer *out, const struct frame *frame) {
    size_t start = out->len;
    write_with(out, frame, ' ');
    struct str text = str_slice(buffer_str(out), start, out->len);
    struct frame again = {0};
    if (frame_len(text) == text.len && frame_read(text, &again) &&
        str_equal(again.symbol, frame->symbol) && str_equal(again.file, frame->file))
        return;
    buffer_resize(out, start);
    write_with(out, frame, '\t');
}
