// A store in a scratch folder, as the state of a cmocka test or group.
#pragma once

#include "common/file.h"
#include "server/database/store.h"

#include <stdlib.h>

static inline int open_store(void **state) {
    char folder[] = "/tmp/racebook-test-XXXXXX";
    struct error err;
    *state = mkdtemp(folder) ? store_open(folder, &err) : NULL;
    return *state ? 0 : -1;
}

static inline int remove_store(void **state) {
    struct store *store = *state;
    struct error err;
    bool ok = folder_remove(store_folder(store), &err);
    store_release(&store);
    return ok ? 0 : -1;
}
