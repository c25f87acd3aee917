// Runs a server until a signal, or until its last local client has left.
#include "server/commands/commands.h"

#include "common/limits.h"
#include "server/http/address.h"
#include "server/http/server.h"
#include "server/http/url.h"
#include "server/routes/routes.h"
#include "server/symbolize/symbolize.h"
#include "server/upkeep/journal.h"
#include "server/upkeep/upkeep.h"
#include "server/upload/pool.h"

#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define USUAL_ADDRESS "127.0.0.1:8080"

enum {
    USUAL_PATIENCE_S = 30,
    LOCK_TRIES = 150, // A server that was started for a local command needs a moment to leave.
    LOCK_PAUSE_MS = 20,
    DESCRIPTORS_WANTED = 4 * CONNECTIONS_MAX,
    MALLOC_ARENAS = 2,
    MALLOC_MMAP_BYTES = 2 << 20,
    LOCAL_LOG_MAX_BYTES = 1 << 20,
};

struct service {
    struct engine engine;
    struct http_server *http;
    struct upkeep *upkeep;
};

static void service_release(struct service *service) {
    http_server_release(&service->http);
    upkeep_release(&service->upkeep);
    upload_pool_release(&service->engine.pool);
    symbolizer_release(&service->engine.symbolizer);
    store_release(&service->engine.store);
}

static bool open_engine(struct engine *engine, const char *folder, int tries, struct error *err) {
    while (!(engine->store = store_open(folder, err))) {
        if (err->kind != ERR_CONFLICT || --tries == 0)
            return false;
        poll(NULL, 0, LOCK_PAUSE_MS);
    }
    engine->pool = upload_pool_create();
    engine->symbolizer = symbolizer_create(engine->store, err);
    return engine->symbolizer;
}

static sigset_t stop_signals(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    return signals;
}

// Call before any thread starts, so that all inherit the mask.
static void prepare_process(void) {
    sigset_t signals = stop_signals();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    // Both then come as errors of the write that caused them.
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    umask(0077);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur < DESCRIPTORS_WANTED) {
        files.rlim_cur = files.rlim_max < DESCRIPTORS_WANTED ? files.rlim_max : DESCRIPTORS_WANTED;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    // With a thread for each connection, glibc would keep freed memory in as many heaps.
    mallopt(M_ARENA_MAX, MALLOC_ARENAS);
    mallopt(M_MMAP_THRESHOLD, MALLOC_MMAP_BYTES);
}

static void wait_for_signal(void) {
    sigset_t signals = stop_signals();
    sigwait(&signals, &(int){0});
}

static bool read_settings(const struct arguments *arguments, struct http_settings *settings,
                          struct error *err) {
    const char *timeout = arguments->values[OPTION_TIMEOUT];
    uint64_t seconds = USUAL_PATIENCE_S;
    if (timeout &&
        (!str_to_u64(str_from(timeout), 10, &seconds) || seconds < 1 || seconds > TRANSFER_MAX_S))
        return error_set(err, ERR_INVALID, "--timeout must be 1 to %d seconds", TRANSFER_MAX_S);
    *settings = (struct http_settings){str_from(arguments->values[OPTION_PUBLIC_URL]),
                                       (unsigned)seconds, route_tables};
    if (settings->public_url.ptr && !url_parse_base(&settings->public_url, &(struct url){0}))
        return error_set(err, ERR_INVALID,
                         "--public-url must be an http or https URL without a query, such as "
                         "https://example.org/racebook");
    return true;
}

static bool start(struct service *service, const struct arguments *arguments, struct error *err) {
    bool is_transient = arguments->values[OPTION_UNTIL_IDLE];
    const char *address = arguments->values[OPTION_LISTEN];
    if (is_transient && address)
        return error_set(err, ERR_INVALID, "--until-idle does not go with --listen");
    struct http_settings settings;
    if (!read_settings(arguments, &settings, err) ||
        !open_engine(&service->engine, arguments->values[OPTION_DATA],
                     is_transient ? 1 : LOCK_TRIES, err))
        return false;
    service->http = http_server_create(&service->engine, settings, err);
    if (!service->http)
        return false;
    if (!is_transient &&
        !http_server_listen(service->http, str_from(address ? address : USUAL_ADDRESS), err))
        return false;
    service->upkeep =
        upkeep_create(&service->engine, http_server_base_url(service->http, arguments->arena));
    return true;
}

// The lock is never given up, so a client that comes now waits until this process has gone.
static void *stop_when_idle(void *descriptor) {
    flock((int)(intptr_t)descriptor, LOCK_EX);
    kill(getpid(), SIGTERM);
    return NULL;
}

static bool watch_clients(struct arena *arena, const char *folder, struct error *err) {
    const char *path = arena_format(arena, "%s/clients.lock", folder).ptr;
    int fd = open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return error_errno(err, "opening %s", path);
    pthread_t thread;
    if (pthread_create(&thread, NULL, stop_when_idle, (void *)(intptr_t)fd) != 0)
        return error_set(err, ERR_SYSTEM, "a thread could not be started");
    pthread_detach(thread);
    return true;
}

// Nobody rotates the log of a folder that is only used locally.
static void bound_local_log(struct arena *arena, const char *folder) {
    const char *path = arena_format(arena, "%s/server.log", folder).ptr;
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size > LOCAL_LOG_MAX_BYTES && truncate(path, 0) != 0)
        journal_write("%s could not be emptied", path);
}

// The client that started this server waits for one line (common/local_server.c).
static bool serve_until_idle(const struct arguments *arguments, struct error *err) {
    SCOPED(service_release) struct service service = {0};
    const char *folder = arguments->values[OPTION_DATA];
    if (!start(&service, arguments, err) || !watch_clients(arguments->arena, folder, err)) {
        if (err->kind == ERR_CONFLICT)
            return printf("busy\n") > 0;
        printf("error: %s\n", err->text);
        return false;
    }
    printf("ready\n");
    (void)fflush(stdout);
    bound_local_log(arguments->arena, folder);
    wait_for_signal();
    return true;
}

bool command_serve(const struct arguments *arguments, struct error *err) {
    prepare_process();
    if (arguments->values[OPTION_UNTIL_IDLE])
        return serve_until_idle(arguments, err);
    SCOPED(service_release) struct service service = {0};
    if (!start(&service, arguments, err))
        return false;
    printf("listening on %s\n", http_server_url(service.http).ptr);
    (void)fflush(stdout);
    if (http_server_is_exposed(service.http))
        journal_write(
            "warning: no token exists yet, so whoever reaches the proxy has all rights; "
            "see `racebook-server token create --help`");
    wait_for_signal();
    journal_write("stopping after the requests in flight");
    return true;
}
