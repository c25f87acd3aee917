// Runs a fuzz target once on each named file, in a build without libFuzzer.
#include "common/file.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

enum { INPUT_MAX_BYTES = 16 << 20 };

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        SCOPED(arena_release) struct arena arena = {0};
        struct str input;
        struct error err;
        (void)fprintf(stderr, "%s\n", argv[i]);
        if (!file_read(&arena, argv[i], INPUT_MAX_BYTES, &input, &err)) {
            (void)fprintf(stderr, "%s\n", err.text);
            return 1;
        }
        // A block of exactly this size, so that AddressSanitizer sees a read past its end.
        uint8_t *data = allocated(malloc(input.len > 0 ? input.len : 1));
        memcpy(data, input.ptr, input.len);
        LLVMFuzzerTestOneInput(data, input.len);
        free(data);
    }
    return argc > 1 ? 0 : 1;
}
