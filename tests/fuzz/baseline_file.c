// Any bytes as a baseline file. It is refused with its line, or writing it gives a file that reads
// as the same.
#include "server/baseline_file/format.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    SCOPED(arena_release) struct arena arena = {0};
    struct baseline_file first;
    struct error err;
    if (!baseline_file_read(&arena, (struct str){(const char *)data, size}, &first, &err)) {
        REQUIRE(str_starts(str_from(err.text), STR("line ")));
        return 0;
    }
    SCOPED(buffer_release) struct buffer once = {0};
    SCOPED(buffer_release) struct buffer twice = {0};
    struct baseline_file second;
    baseline_file_write(&once, &first);
    REQUIRE(baseline_file_read(&arena, buffer_str(&once), &second, &err));
    REQUIRE(second.graph.sites.count == first.graph.sites.count);
    baseline_file_write(&twice, &second);
    REQUIRE(str_equal(buffer_str(&once), buffer_str(&twice)));
    return 0;
}
