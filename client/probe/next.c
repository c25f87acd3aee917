#include "client/probe/next.h"

#include <dlfcn.h>

#define NAME(name) #name,
#define FIND(name) next_definition(NEXT_##name);

void *next_definition(enum function function) {
    static const char *const names[FUNCTION_COUNT] = {REPLACED_FUNCTIONS(NAME)
                                                          REPLACED_TSAN_FUNCTIONS(NAME)};
    static void *found[FUNCTION_COUNT];
    if (!found[function])
        found[function] = dlsym(RTLD_NEXT, names[function]);
    return found[function];
}

void next_prepare(void) {
    REPLACED_FUNCTIONS(FIND)
}

bool next_prepare_tsan(void) {
    bool has_tsan = dlsym(RTLD_NEXT, "__tsan_init");
    if (has_tsan) {
        REPLACED_TSAN_FUNCTIONS(FIND)
    }
    // A look-up that fails leaves an error for the program's dlerror, until one succeeds.
    return dlsym(RTLD_NEXT, "_exit") && has_tsan;
}
