#include "common/test_output.h"

#include <ctype.h>
#include <string.h>

// How much of a line can be a prefix. It bounds the work on long lines of other output.
enum { PREFIX_MAX_BYTES = 200 };

static bool eat_number(struct str *text, struct str *digits) {
    size_t len = 0;
    while (len < text->len && isdigit((unsigned char)text->ptr[len]))
        len++;
    *digits = str_slice(*text, 0, len);
    *text = str_slice(*text, len, text->len);
    return len > 0;
}

static bool read_seed(struct str rest, struct output_line *line) {
    str_next(&rest, ' ', &line->text);
    if (line->told_by == TOLD_BY_QCHECK && str_eat_end(&line->before, STR("qcheck ")))
        line->told_by = TOLD_BY_ALCOTEST;
    return test_seed_is_valid(line->text);
}

// "Bank.AtOnce (3 ms)", "Sizes/Bank.Fills/0, where GetParam() = 1".
static bool read_googletest(struct str rest, struct output_line *line) {
    str_next(&rest, ' ', &line->text);
    str_eat_end(&line->text, STR(","));
    return str_contains(line->text, STR("."));
}

// "   12    0    0   12 /  100     0.1s NAME". A report may follow on the same line.
static bool read_qcheck(struct str rest, struct output_line *line) {
    size_t slash = str_find(rest, STR(" / "));
    struct str counts = str_slice(rest, 0, slash), digits;
    for (int i = 0; i < 4; i++) {
        counts = str_trim(counts);
        if (!eat_number(&counts, &digits))
            return false;
    }
    rest = str_slice(rest, slash, rest.len);
    size_t time_end = str_find(rest, STR("s "));
    line->text = str_slice(rest, time_end, rest.len);
    str_eat_end(&line->text, STR("=================="));
    return str_eat(&line->text, STR("s "));
}

// "GROUP        1   DESCRIPTION." At least eight blanks follow the group, which may be empty.
static bool read_alcotest(struct str rest, struct output_line *line) {
    if (str_eat_end(&line->before, STR("│ "))) {
        line->kind = OUTPUT_FAILURE;
        str_eat_end(&rest, STR("│"));
    }
    str_eat_end(&line->before, STR("> "));
    bool is_padded = str_starts(rest, STR("    "));
    rest = str_trim(rest);
    size_t gap = str_find(rest, STR("        "));
    line->group = str_slice(rest, 0, gap == STR_NOWHERE ? 0 : gap);
    rest = str_trim(str_slice(rest, line->group.len, rest.len));
    struct str digits;
    uint64_t number;
    if (!is_padded || !eat_number(&rest, &digits) || !str_to_u64(digits, 10, &number) ||
        number > UINT32_MAX || (rest.len > 0 && !str_eat(&rest, STR("   "))))
        return false;
    line->number = (uint32_t)number;
    if (!str_ends(rest, STR("...")))
        str_eat_end(&rest, STR("."));
    line->text = rest;
    return true;
}

// "TIME SHARD I: Start test PATH."
static bool read_ounit(struct str rest, struct output_line *line) {
    line->group = str_after_last(line->before, ' ');
    line->before.len -= line->group.len;
    line->before = str_trim(line->before);
    line->before.len -= str_after_last(line->before, ' ').len;
    line->text = rest;
    return str_eat_end(&line->text, STR("."));
}

#define FORM(text, ...)                                                                            \
    { {text, sizeof(text) - 1}, __VA_ARGS__ }

static const struct form {
    struct str start;
    enum output_kind kind;
    enum told_by told_by;
    bool (*read)(struct str rest, struct output_line *line);
    bool is_skipped;
} forms[] = {
    FORM("[ RUN      ] ", OUTPUT_CASE_START, TOLD_BY_GOOGLETEST, read_googletest, false),
    FORM("[       OK ] ", OUTPUT_CASE_END, TOLD_BY_GOOGLETEST, read_googletest, false),
    FORM("[  FAILED  ] ", OUTPUT_CASE_END, TOLD_BY_GOOGLETEST, read_googletest, false),
    FORM("[  SKIPPED ] ", OUTPUT_CASE_END, TOLD_BY_GOOGLETEST, read_googletest, true),
    FORM("[  PASSED  ] ", OUTPUT_PROGRAM_END, TOLD_BY_GOOGLETEST, NULL, false),
    FORM("Note: Randomizing tests' orders with a seed of ", OUTPUT_SEED, TOLD_BY_GOOGLETEST,
         read_seed, false),
    FORM("[ ] ", OUTPUT_CASE_START, TOLD_BY_QCHECK, read_qcheck, false),
    FORM("[✓] ", OUTPUT_CASE_END, TOLD_BY_QCHECK, read_qcheck, false),
    FORM("[✗] ", OUTPUT_CASE_END, TOLD_BY_QCHECK, read_qcheck, false),
    FORM("random seed: ", OUTPUT_SEED, TOLD_BY_QCHECK, read_seed, false),
    FORM("(ran ", OUTPUT_PROGRAM_END, TOLD_BY_QCHECK, NULL, false),
    FORM("tests errored, ran ", OUTPUT_PROGRAM_END, TOLD_BY_QCHECK, NULL, false),
    FORM("Testing `", OUTPUT_SUITE_START, TOLD_BY_ALCOTEST, NULL, false),
    FORM("[OK]", OUTPUT_RESULT, TOLD_BY_ALCOTEST, read_alcotest, false),
    FORM("[FAIL]", OUTPUT_RESULT, TOLD_BY_ALCOTEST, read_alcotest, false),
    FORM("[SKIP]", OUTPUT_RESULT, TOLD_BY_ALCOTEST, read_alcotest, true),
    FORM("Test Successful in ", OUTPUT_PROGRAM_END, TOLD_BY_ALCOTEST, NULL, false),
    FORM("! in ", OUTPUT_PROGRAM_END, TOLD_BY_ALCOTEST, NULL, false),
    FORM("I: Start test ", OUTPUT_CASE_START, TOLD_BY_OUNIT, read_ounit, false),
    FORM("I: End test ", OUTPUT_CASE_END, TOLD_BY_OUNIT, read_ounit, false),
};

// The words that stand before a form at the end of a program are no part of the prefix.
static bool complete_line(const struct form *form, struct str rest, struct output_line *line) {
    if (form->told_by == TOLD_BY_OUNIT && !str_eat_end(&line->before, STR(" ")))
        return false;
    if (form->read)
        return form->read(rest, line);
    if (form->start.ptr[0] == '(')
        return str_eat_end(&line->before, STR("success "));
    if (form->start.ptr[0] == 't') {
        line->before = str_slice(line->before, 0, str_find(line->before, STR("failure (")));
    } else if (form->start.ptr[0] == '!') {
        if (!str_eat_end(&line->before, STR(" failure")) &&
            !str_eat_end(&line->before, STR(" failures")))
            return false;
        line->before.len -= str_after_last(line->before, ' ').len;
    }
    return true;
}

// Whether a form starts with these two bytes. Most of a log is other output.
static bool may_start_form(const char *at) {
    switch (at[0]) {
    case '[':
        return true;
    case 'T':
    case 't':
        return at[1] == 'e';
    case 'r':
        return at[1] == 'a';
    case 'N':
        return at[1] == 'o';
    case '(':
        return at[1] == 'r';
    case '!':
        return at[1] == ' ';
    case 'I':
        return at[1] == ':';
    default:
        return false;
    }
}

bool output_line_read(struct str text, struct output_line *line) {
    for (size_t at = 0; at + 3 < text.len && at < PREFIX_MAX_BYTES; at++) {
        if (!may_start_form(text.ptr + at))
            continue;
        for (const struct form *form = forms; form < forms + COUNT(forms); form++) {
            struct str rest = {text.ptr + at, text.len - at};
            if (memcmp(rest.ptr, form->start.ptr, 4) != 0 || !str_eat(&rest, form->start))
                continue;
            *line = (struct output_line){.kind = form->kind,
                                         .told_by = form->told_by,
                                         .before = {text.ptr, at},
                                         .is_skipped = form->is_skipped};
            if (complete_line(form, rest, line))
                return true;
        }
    }
    return false;
}

// Alcotest writes U+XXXX for a character that a file's name should not hold.
static struct str unescape_group(struct arena *arena, struct str escaped) {
    SCOPED(buffer_release) struct buffer group = {0};
    while (escaped.len > 0) {
        uint64_t code = 0;
        if (!str_starts(escaped, STR("U+")) || !str_to_u64(str_slice(escaped, 2, 6), 16, &code)) {
            buffer_add_char(&group, escaped.ptr[0]);
            escaped = str_slice(escaped, 1, escaped.len);
            continue;
        }
        if (code >= 0x800)
            buffer_add_char(&group, (char)(0xe0 | code >> 12));
        if (code >= 0x80)
            buffer_add_char(&group, (char)((code >= 0x800 ? 0x80 : 0xc0) | (code >> 6 & 0x3f)));
        buffer_add_char(&group, (char)(code >= 0x80 ? 0x80 | (code & 0x3f) : code));
        escaped = str_slice(escaped, 6, escaped.len);
    }
    return arena_copy(arena, buffer_str(&group));
}

bool output_file_read(struct arena *arena, struct str path, struct test_case *found) {
    struct str name = str_after_last(path, '/');
    if (!str_eat_end(&name, STR(".output")))
        return false;
    struct str digits = str_after_last(name, '.');
    uint64_t number;
    if (digits.len < 3 || !str_to_u64(digits, 10, &number) || number > UINT32_MAX)
        return false;
    name.len -= digits.len;
    str_eat_end(&name, STR("."));
    struct str group = unescape_group(arena, name);
    *found = (struct test_case){
        .name = arena_format(arena, "%s%s%u", group.ptr, group.len ? ": " : "", (uint32_t)number),
        .group = group,
        .number = (uint32_t)number,
        .is_group_escaped = true,
    };
    return true;
}
