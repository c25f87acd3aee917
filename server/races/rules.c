#include "server/races/rules.h"

#include "common/test_name.h"

static bool is_separator(char c) {
    return c == '.' || c == ':';
}

// "Cache" is part of "Shop.Cache.store", and "Cach" is not.
static bool is_part(struct str part, struct str function) {
    for (size_t start = 0; part.len > 0 && start + part.len <= function.len; start++) {
        size_t end = start + part.len;
        if ((start == 0 || is_separator(function.ptr[start - 1])) &&
            (end == function.len || is_separator(function.ptr[end])) &&
            str_equal(str_slice(function, start, end), part))
            return true;
    }
    return false;
}

bool rules_skip(const str_vec *skips, struct str function) {
    for (size_t i = 0; skips && i < skips->count; i++) {
        if (is_part(skips->items[i], function))
            return true;
    }
    return false;
}

struct str rules_inside_text(struct arena *arena, struct str library, struct str function) {
    return arena_format(arena, "%.*s %.*s", STR_ARG(library), STR_ARG(function));
}

// opam writes "re" where OCaml writes "Re", and a linker "z" for "libz".
static bool is_library(struct str given, struct str library) {
    return str_equal_fold(given, library) ||
           (str_eat(&library, STR("lib")) && str_equal_fold(given, library));
}

static bool covers(const struct inside_rule *rule, struct str inside) {
    struct str function = rule->name;
    struct str given = {0};
    struct str library = {0};
    return str_next(&function, '.', &given) && str_next(&inside, ' ', &library) &&
           is_library(given, library) && (function.len == 0 || is_part(function, inside));
}

static const struct inside_rule *find_rule(const struct rules *rules, struct str inside,
                                           int64_t now) {
    VEC_EACH (rule, &rules->insides) {
        if (rule->until > now && covers(rule, inside))
            return rule;
    }
    return NULL;
}

const struct inside_rule *rules_ignoring(const struct rules *rules, struct str first,
                                         struct str second, int64_t now) {
    return find_rule(rules, second, now) ? find_rule(rules, first, now) : NULL;
}

static const struct inside_rule *longest_rule(const struct rules *rules,
                                              bool (*is)(struct str name, struct str text),
                                              struct str text) {
    const struct inside_rule *longest = NULL;
    VEC_EACH (rule, &rules->tests) {
        if ((!longest || rule->until > longest->until) && is(rule->name, text))
            longest = rule;
    }
    return longest;
}

const struct inside_rule *rules_excusing(const struct rules *rules, struct str program,
                                         struct str cases) {
    const struct inside_rule *of_program = longest_rule(rules, test_name_is_program, program);
    const struct inside_rule *of_cases = NULL;
    for (struct str name; str_next(&cases, '\n', &name);) {
        const struct inside_rule *rule = longest_rule(rules, test_name_is_case, name);
        if (!rule)
            return of_program;
        of_cases = !of_cases || rule->until < of_cases->until ? rule : of_cases;
    }
    return of_program && (!of_cases || of_program->until >= of_cases->until) ? of_program
                                                                             : of_cases;
}

const struct inside_rule *rules_excusing_test(const struct rules *rules, const struct test *test) {
    if (!test || rules->tests.count == 0)
        return NULL;
    SCOPED(buffer_release) struct buffer cases = {0};
    test_write_cases(&cases, test);
    return rules_excusing(rules, test->program, buffer_str(&cases));
}
