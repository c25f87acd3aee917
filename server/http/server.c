#include "server/http/server.h"

#include "common/file.h"
#include "common/limits.h"
#include "server/http/dispatch.h"
#include "server/http/sockets.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    STACK_BYTES = 2 << 20,
    // libmicrohttpd counts the server's own work as inactivity, so its timeout is only a backstop.
    INACTIVITY_PATIENCES = 4,
};

static void on_connection(void *context, struct MHD_Connection *mhd, void **state,
                          enum MHD_ConnectionNotificationCode code) {
    struct listener *listener = context;
    if (code == MHD_CONNECTION_NOTIFY_STARTED)
        *state = connection_open(
            listener->server->connections,
            MHD_get_connection_info(mhd, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    else
        connection_close(*state);
}

// The library's own decoding would turn %2F into a slash and cut a path at %00.
static size_t leave_encoded(UNUSED void *context, UNUSED struct MHD_Connection *mhd, char *text) {
    return strlen(text);
}

// Takes `fd`, which is -1 if `err` is filled already.
static bool start_listener(struct listener *listener, int fd, struct error *err) {
    if (fd < 0)
        return false;
    unsigned flags = MHD_USE_INTERNAL_POLLING_THREAD | MHD_USE_THREAD_PER_CONNECTION |
                     MHD_USE_POLL | MHD_USE_ITC;
    // clang-format off
    listener->daemon = MHD_start_daemon(flags, 0, NULL, NULL, exchange_advance, listener,
        MHD_OPTION_LISTEN_SOCKET, fd,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, listener,
        MHD_OPTION_NOTIFY_COMPLETED, exchange_complete, listener,
        MHD_OPTION_UNESCAPE_CALLBACK, leave_encoded, NULL,
        // Those that were cut to make room take a moment to go.
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)(CONNECTIONS_MAX + CONNECTIONS_ROOMY),
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)HEAD_MAX_BYTES,
        MHD_OPTION_CONNECTION_TIMEOUT, listener->server->settings.patience_s * INACTIVITY_PATIENCES,
        MHD_OPTION_THREAD_STACK_SIZE, (size_t)STACK_BYTES,
        MHD_OPTION_END);
    // clang-format on
    return listener->daemon || error_errno(err, "starting the HTTP server");
}

struct http_server *http_server_create(struct engine *engine, struct http_settings settings,
                                       struct error *err) {
    struct http_server *server = allocated(malloc(sizeof(*server)));
    *server = (struct http_server){
        .engine = engine,
        .settings = settings,
        .connections = connections_create(settings.patience_s),
        .metrics = METRICS_EMPTY,
        .socket = {.server = server, .is_socket = true},
        .tcp_mutex = PTHREAD_MUTEX_INITIALIZER,
        .tcp = {.server = server},
    };
    server->folder_fd = open(store_folder(engine->store), O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (server->folder_fd < 0)
        error_fill_errno(err, "opening %s", store_folder(engine->store));
    else if (start_listener(&server->socket, socket_listen_in_folder(server->folder_fd, err), err))
        return server;
    http_server_release(&server);
    return NULL;
}

bool http_server_listen(struct http_server *server, struct str address, struct error *err) {
    pthread_mutex_lock(&server->tcp_mutex);
    bool ok = !server->is_stopping || error_set(err, ERR_BUSY, "the server is shutting down");
    if (ok && !server->tcp.daemon) {
        int fd = socket_listen_tcp(address, &server->tcp_url, &server->tcp.is_loopback, err);
        ok = start_listener(&server->tcp, fd, err);
        if (!ok)
            buffer_release(&server->tcp_url);
    }
    pthread_mutex_unlock(&server->tcp_mutex);
    return ok;
}

bool http_server_is_exposed(struct http_server *server) {
    SCOPED(store_return) struct db *db = store_read(server->engine->store);
    return server->settings.public_url.len > 0 && server->tcp.is_loopback && !tokens_exist(db);
}

// Returns the listening socket, which must stay open until the daemon has stopped.
static int stop_accepting(const struct listener *listener) {
    int fd = listener->daemon ? MHD_quiesce_daemon(listener->daemon) : -1;
    // A newcomer is refused at once, and does not wait in the backlog.
    if (fd >= 0)
        shutdown(fd, SHUT_RDWR);
    return fd;
}

static void stop(struct http_server *server) {
    pthread_mutex_lock(&server->tcp_mutex);
    server->is_stopping = true;
    pthread_mutex_unlock(&server->tcp_mutex);
    unlinkat(server->folder_fd, SOCKET_NAME, 0);
    SCOPED(fd_release) int socket_fd = stop_accepting(&server->socket);
    SCOPED(fd_release) int tcp_fd = stop_accepting(&server->tcp);
    // Stopping a daemon would drop the replies that are under way.
    connections_drain(server->connections);
    if (server->socket.daemon)
        MHD_stop_daemon(server->socket.daemon);
    if (server->tcp.daemon)
        MHD_stop_daemon(server->tcp.daemon);
    connections_release(&server->connections);
    metrics_release(&server->metrics);
    fd_release(&server->folder_fd);
    buffer_release(&server->tcp_url);
}

void http_server_release(struct http_server **server) {
    if (*server)
        stop(*server);
    free(*server);
    *server = NULL;
}
