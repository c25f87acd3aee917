// Symbols of any language and scheme.

#include "server/symbols/name.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    SCOPED(arena_release) struct arena arena = {0};
    struct name name = name_parse(&arena, (struct str){(const char *)data, size});
    struct str placed = name_with_place(&arena, name.text, STR("lib/a.ml"), 1);
    // A site needs a function to be found by, and a name must not grow much.
    REQUIRE((size > 0) == (name.stable.len > 0));
    REQUIRE(placed.len <= size + 32);
    REQUIRE(str_contains(name.stable, name.bare) || str_contains(name.bare, STR("\0")));
    return 0;
}
