#include "server/upkeep/upkeep.h"

#include "server/triage/triage.h"
#include "server/upkeep/announce.h"
#include "server/upkeep/journal.h"
#include "server/upkeep/prune.h"

#include <inttypes.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { TIDY_INTERVAL_MS = 60 * 1000, ANNOUNCE_INTERVAL_MS = 1000, FAILURE_PAUSE_MS = 30 * 1000 };

struct upkeep {
    struct engine *engine;
    struct str base_url;
    int stop_fd; // Readable once the threads are to end.
    // A receiver that hangs must not hold up retention, so each has a thread.
    pthread_t tidier, announcer;
};

// False if it is time to stop.
static bool pause_for(const struct upkeep *upkeep, int ms) {
    return poll(&(struct pollfd){.fd = upkeep->stop_fd, .events = POLLIN}, 1, ms) <= 0;
}

static void expire_ignores(struct store *store) {
    struct error err;
    SCOPED(store_return) struct db *db = store_write(store);
    triage_expire(db, time(NULL));
    if (!store_commit(db, &err))
        journal_write("expiring ignores: %s", err.text);
}

static void apply_retention(struct store *store) {
    struct error err;
    struct pruned pruned = {0};
    if (!prune(store, &pruned, &err))
        journal_write("retention: %s", err.text);
    if (pruned.logs + pruned.binaries + pruned.runs > 0) {
        journal_write("retention: removed %" PRId64 " logs, %" PRId64 " binaries and %" PRId64
                      " runs",
                      pruned.logs, pruned.binaries, pruned.runs);
        malloc_trim(0);
    }
}

static void *tidy(void *context) {
    const struct upkeep *upkeep = context;
    apply_retention(upkeep->engine->store);
    while (pause_for(upkeep, TIDY_INTERVAL_MS)) {
        expire_ignores(upkeep->engine->store);
        apply_retention(upkeep->engine->store);
    }
    return NULL;
}

// One more round follows the order to stop, as a server may live for a single upload.
static void *announce(void *context) {
    const struct upkeep *upkeep = context;
    int pause_ms = ANNOUNCE_INTERVAL_MS;
    for (bool goes_on = true; goes_on;) {
        goes_on = pause_for(upkeep, pause_ms);
        struct error err;
        bool ok = announce_due_runs(upkeep->engine->store, upkeep->base_url, &err);
        if (!ok)
            journal_write("webhooks: %s", err.text);
        pause_ms = ok ? ANNOUNCE_INTERVAL_MS : FAILURE_PAUSE_MS;
    }
    return NULL;
}

struct upkeep *upkeep_create(struct engine *engine, struct str base_url) {
    struct upkeep *upkeep = allocated(malloc(sizeof(*upkeep)));
    *upkeep = (struct upkeep){.engine = engine, .base_url = base_url};
    // A server that lives for one command has no later chance.
    expire_ignores(engine->store);
    upkeep->stop_fd = eventfd(0, EFD_CLOEXEC);
    bool ok = upkeep->stop_fd >= 0 && pthread_create(&upkeep->tidier, NULL, tidy, upkeep) == 0 &&
              pthread_create(&upkeep->announcer, NULL, announce, upkeep) == 0;
    return allocated(ok ? upkeep : NULL);
}

void upkeep_release(struct upkeep **upkeep) {
    if (!*upkeep)
        return;
    eventfd_write((*upkeep)->stop_fd, 1);
    pthread_join((*upkeep)->tidier, NULL);
    pthread_join((*upkeep)->announcer, NULL);
    close((*upkeep)->stop_fd);
    free(*upkeep);
    *upkeep = NULL;
}
