#include "server/symbolize/symbolizer.h"

#include "server/store/binaries.h"
#include "server/symbols/resolver.h"

#include <stdlib.h>

struct symbolizer {
    struct resolver *resolver;
};

struct symbolizer *symbolizer_create(struct store *store, struct error *err) {
    if (!binaries_sweep(store, err))
        return NULL;
    struct symbolizer *symbolizer = allocated(malloc(sizeof(*symbolizer)));
    symbolizer->resolver = resolver_create();
    return symbolizer;
}

void symbolizer_release(struct symbolizer **symbolizer) {
    if (*symbolizer)
        resolver_release(&(*symbolizer)->resolver);
    free(*symbolizer);
    *symbolizer = NULL;
}

struct resolver *symbolizer_resolver(const struct symbolizer *symbolizer) {
    return symbolizer->resolver;
}
