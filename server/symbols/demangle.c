#include "server/symbols/demangle.h"

#include "common/limits.h"
#include "common/text.h"
#include "server/tsan/shorten.h"

#include <stdlib.h>

// From libstdc++, whose header is C++.
char *__cxa_demangle(const char *symbol, char *buffer, size_t *size, int *status);

struct str demangle(struct arena *arena, const char *symbol) {
    struct str text = str_from(symbol);
    // The demangler would take the C function "f" for the type float.
    if (!str_starts(text, STR("_Z"))) {
        if (str_eat(&text, STR("___interceptor_")) || str_eat(&text, STR("__interceptor_")))
            str_eat(&text, STR("trampoline_"));
        return text;
    }
    struct str unversioned = arena_copy(arena, str_slice(text, 0, str_find(text, STR("@"))));
    char *demangled = __cxa_demangle(unversioned.ptr, NULL, NULL, NULL);
    SCOPED(buffer_release) struct buffer scratch = {0};
    if (demangled)
        text = arena_copy(
            arena, text_cut(name_shorten(&scratch, str_from(demangled)), NAME_WHOLE_MAX_BYTES));
    free(demangled);
    return text;
}
