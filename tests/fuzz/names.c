// Symbols of any language and scheme.

#include "server/symbols/name.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    SCOPED(arena_release) struct arena arena = {0};
    struct name name = name_parse(&arena, (struct str){(const char *)data, size});
    struct str placed = name_with_place(&arena, name.text, STR("lib/a.ml"), 1);
    // A site needs a function to be found by, and a name must not grow much.
    if ((size > 0) != (name.stable.len > 0) || placed.len > size + 32)
        abort();
    if (!str_contains(name.stable, name.bare) && !str_contains(name.bare, STR("\0")))
        abort();
    return 0;
}
