#include "common/test_name.h"

static bool matches(struct str pattern, struct str text) {
    size_t star = str_find(pattern, STR("*"));
    if (star == STR_NOWHERE)
        return str_equal(pattern, text);
    struct str last = str_after_last(pattern, '*');
    if (!str_eat(&text, str_slice(pattern, 0, star)) || !str_eat_end(&text, last))
        return false;
    struct str middle = str_slice(pattern, star + 1, pattern.len - last.len), piece;
    while (str_next(&middle, '*', &piece)) {
        size_t at = piece.len > 0 ? str_find(text, piece) : 0;
        if (at == STR_NOWHERE)
            return false;
        text = str_slice(text, at + piece.len, text.len);
    }
    return true;
}

bool test_name_is_program(struct str name, struct str program) {
    str_eat(&name, STR("./"));
    for (struct str folder; program.len > 0; str_next(&program, '/', &folder)) {
        struct str bare = program;
        if (matches(name, program) || (str_eat_end(&bare, STR(".exe")) && matches(name, bare)))
            return true;
    }
    return false;
}

// The length of what parts two parts at the start of `text`, or 0. A name with blanks is prose, in
// which a dot or a slash parts nothing.
static size_t separator_len(struct str text, bool is_prose) {
    if (str_starts(text, STR(": ")))
        return 2;
    if (is_prose || text.len == 0)
        return 0;
    return text.ptr[0] == ':' || text.ptr[0] == '.' || text.ptr[0] == '/';
}

bool test_name_is_case(struct str name, struct str case_name) {
    // "test/bank.t" and "lib/bank.ml:12" are not in a group called "test" or "lib".
    size_t file_end = str_find(case_name, STR(".ml:"));
    if (file_end != STR_NOWHERE && !str_contains(str_slice(case_name, 0, file_end), STR(" "))) {
        struct str file = str_slice(case_name, 0, file_end + STR(".ml").len);
        struct str rest = str_slice(case_name, file.len, case_name.len);
        return test_name_is_program(name, case_name) || test_name_is_program(name, file) ||
               (str_eat(&rest, STR(": ")) && matches(name, rest));
    }
    bool is_prose = str_contains(case_name, STR(" "));
    if (!is_prose && str_ends(case_name, STR(".t")))
        return test_name_is_program(name, case_name);
    for (size_t start = 0; start < case_name.len;) {
        size_t next = case_name.len;
        for (size_t end = case_name.len; end > start; end--) {
            size_t len = separator_len(str_slice(case_name, end, case_name.len), is_prose);
            if (len == 0 && end < case_name.len)
                continue;
            if (matches(name, str_slice(case_name, start, end)))
                return true;
            next = end + len;
        }
        start = next;
    }
    return false;
}
