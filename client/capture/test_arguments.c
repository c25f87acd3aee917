#include "client/capture/test_arguments.h"

#include <string.h>

struct str test_pattern(struct arena *arena, struct str text, bool is_dash_any) {
    SCOPED(buffer_release) struct buffer pattern = {0};
    for (size_t i = 0; i < text.len; i++) {
        if (strchr("\\^$.|?*+()[]{}", text.ptr[i]))
            buffer_add_char(&pattern, '\\');
        buffer_add_char(&pattern, is_dash_any && text.ptr[i] == '-' ? '.' : text.ptr[i]);
    }
    return arena_format(arena, "^%.*s$", STR_ARG(buffer_str(&pattern)));
}

static bool takes_value(struct str option) {
    static const char *const switches[] = {"-v",     "--verbose",     "-c", "--compact",
                                           "-e",     "--show-errors", "-q", "--quick-tests",
                                           "--json", "--bail"};
    for (size_t i = 0; i < COUNT(switches); i++)
        if (str_equal(option, str_from(switches[i])))
            return false;
    return str_starts(option, STR("-")) && !str_contains(option, STR("="));
}

// "test GROUP NUMBERS", and the options that there were.
static str_vec pick_alcotest(struct arena *arena, str_vec arguments, const struct test *picked) {
    const struct test_case *first = &picked->cases.items[0];
    SCOPED(buffer_release) struct buffer numbers = {0};
    VEC_EACH (each, &picked->cases)
        buffer_format(&numbers, "%s%u", each == first ? "" : ",", each->number);
    str_vec words = {0};
    VEC_PUSH(arena, &words, STR("test"));
    VEC_PUSH(arena, &words, test_pattern(arena, first->group, first->is_group_escaped));
    VEC_PUSH(arena, &words, arena_copy(arena, buffer_str(&numbers)));
    VEC_EACH (word, &arguments)
        if (str_starts(*word, STR("-")) || (word > arguments.items && takes_value(word[-1])))
            VEC_PUSH(arena, &words, *word);
    return words;
}

// Without any `option VALUE` or `option=VALUE`.
static str_vec without_option(struct arena *arena, str_vec arguments, struct str option) {
    str_vec kept = {0};
    for (size_t i = 0; i < arguments.count; i++) {
        struct str rest = arguments.items[i];
        if (!str_eat(&rest, option) || (rest.len > 0 && rest.ptr[0] != '='))
            VEC_PUSH(arena, &kept, arguments.items[i]);
        else if (rest.len == 0)
            i++;
    }
    return kept;
}

static str_vec pick_googletest(struct arena *arena, str_vec arguments, const struct test *picked) {
    str_vec words = without_option(arena, arguments, STR("--gtest_filter"));
    // It would write over the results of the whole program.
    words = without_option(arena, words, STR("--gtest_output"));
    SCOPED(buffer_release) struct buffer filter = {0};
    VEC_EACH (each, &picked->cases)
        buffer_format(&filter, "%s%s", filter.len ? ":" : "--gtest_filter=", each->name.ptr);
    VEC_PUSH(arena, &words, arena_copy(arena, buffer_str(&filter)));
    return words;
}

// OUnit and inline tests have the same option. An inline test at line 0 is its whole file.
static str_vec pick_only_tests(struct arena *arena, str_vec arguments, const struct test *picked) {
    str_vec words = without_option(arena, arguments, STR("-only-test"));
    VEC_EACH (each, &picked->cases) {
        struct str file = str_after_last(each->group, '/');
        VEC_PUSH(arena, &words, STR("-only-test"));
        if (picked->told_by == TOLD_BY_OUNIT)
            VEC_PUSH(arena, &words, each->name);
        else
            VEC_PUSH(arena, &words,
                     each->number ? arena_format(arena, "%s:%u", file.ptr, each->number) : file);
    }
    return words;
}

static str_vec pick_cases(struct arena *arena, str_vec arguments, const struct test *picked) {
    switch (picked->cases.count > 0 ? picked->told_by : TOLD_BY_NOTHING) {
    case TOLD_BY_ALCOTEST:
        return pick_alcotest(arena, arguments, picked);
    case TOLD_BY_GOOGLETEST:
        return pick_googletest(arena, arguments, picked);
    case TOLD_BY_OUNIT:
    case TOLD_BY_INLINE:
        return pick_only_tests(arena, arguments, picked);
    default:
        return arguments;
    }
}

str_vec test_arguments(struct arena *arena, str_vec arguments, const struct test *picked) {
    str_vec words = pick_cases(arena, arguments, picked);
    if (picked->seed.len == 0)
        return words;
    // Another framework's command line would refuse QCheck's option.
    bool is_qcheck_alone = picked->told_by == TOLD_BY_NOTHING || picked->told_by == TOLD_BY_QCHECK;
    if (picked->seed_told_by == TOLD_BY_GOOGLETEST) {
        words = without_option(arena, words, STR("--gtest_random_seed"));
        VEC_PUSH(arena, &words, arena_format(arena, "--gtest_random_seed=%s", picked->seed.ptr));
    } else if (picked->seed_told_by == TOLD_BY_QCHECK && is_qcheck_alone) {
        words = without_option(arena, without_option(arena, words, STR("--seed")), STR("-s"));
        VEC_PUSH(arena, &words, STR("--seed"));
        VEC_PUSH(arena, &words, picked->seed);
    }
    return words;
}
