// cmocka, with a check whose failure names its case.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "common/attributes.h"
#include "common/str.h"

#define CHECK(condition, ...)                                                                      \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            print_error(__VA_ARGS__);                                                              \
            print_error(": %s\n", #condition);                                                     \
            fail();                                                                                \
            __builtin_unreachable();                                                               \
        }                                                                                          \
    } while (0)

// `got` is a slice and `want` a C string.
#define CHECK_STR(got, want, name)                                                                 \
    CHECK(str_equal(got, str_from(want)), "%s: got \"%.*s\", want \"%s\"", name, STR_ARG(got), want)
