#include "client/probe/next.h"

#include <dlfcn.h>

#define NAME(name) #name,

void *next_definition(enum function function) {
    static const char *const names[FUNCTION_COUNT] = {REPLACED_FUNCTIONS(NAME)};
    static void *found[FUNCTION_COUNT];
    if (!found[function])
        found[function] = dlsym(RTLD_NEXT, names[function]);
    return found[function];
}

void next_prepare(void) {
    for (enum function function = 0; function < FUNCTION_COUNT; function++)
        next_definition(function);
}

bool next_has_tsan(void) {
    // A look-up that fails leaves an error for the program's dlerror, until one succeeds.
    bool has_tsan = dlsym(RTLD_NEXT, "__tsan_init");
    return dlsym(RTLD_NEXT, "_exit") && has_tsan;
}
