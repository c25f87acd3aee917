#include "server/http/sockets.h"

#include "common/file.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

static int take(int *fd) {
    int taken = *fd;
    *fd = -1;
    return taken;
}

int socket_listen_in_folder(int folder_fd, struct error *err) {
    // The folder's own path may be longer than a socket's address can be.
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    (void)snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/" SOCKET_NAME,
                   folder_fd);
    unlink(address.sun_path);
    SCOPED(fd_release) int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    // Nobody can connect before listen, so the mode is in place in time.
    if (fd >= 0 && bind(fd, (struct sockaddr *)&address, sizeof(address)) == 0 &&
        chmod(address.sun_path, 0600) == 0 && listen(fd, SOMAXCONN) == 0)
        return take(&fd);
    error_fill_errno(err, "creating " SOCKET_NAME " in the data folder");
    return -1;
}

static bool resolve(struct str address, struct str *host, struct addrinfo **found,
                    struct error *err) {
    struct str port = str_after_last(address, ':');
    uint64_t number = 0;
    if (port.len + 2 > address.len || !str_to_u64(port, 10, &number) || number > UINT16_MAX)
        return error_set(err, ERR_INVALID, "it is not HOST:PORT, such as 127.0.0.1:8080");
    *host = str_slice(address, 0, address.len - port.len - 1);
    struct str name = *host;
    bool has_brackets = str_eat(&name, STR("[")) && str_eat_end(&name, STR("]"));
    if (!has_brackets && str_contains(name, STR(":")))
        return error_set(err, ERR_INVALID, "an IPv6 address needs brackets, such as [::1]:8080");
    SCOPED(arena_release) struct arena arena = {0};
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int code =
        getaddrinfo(arena_copy(&arena, name).ptr, arena_copy(&arena, port).ptr, &hints, found);
    return code == 0 || error_set(err, ERR_INVALID, "%s", gai_strerror(code));
}

static int listen_at(const struct addrinfo *at, union address *bound, struct error *err) {
    SCOPED(fd_release)
    int fd = socket(at->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    socklen_t size = sizeof(*bound);
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(fd, at->ai_addr, at->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0 &&
        getsockname(fd, &bound->any, &size) == 0)
        return take(&fd);
    bool is_taken = errno == EADDRINUSE;
    error_fill_errno(err, "opening the port");
    err->kind = is_taken ? ERR_CONFLICT : ERR_SYSTEM;
    return -1;
}

int socket_listen_tcp(struct str address, struct buffer *url, bool *is_loopback,
                      struct error *err) {
    struct str host = {0};
    struct addrinfo *found = NULL;
    union address bound = {0};
    int fd = -1;
    if (resolve(address, &host, &found, err)) {
        // Only an address family that the machine lacks is a reason to try the name's next one.
        for (const struct addrinfo *at = found; at && fd < 0; at = at->ai_next) {
            fd = listen_at(at, &bound, err);
            if (fd < 0 && err->kind == ERR_CONFLICT)
                break;
        }
        freeaddrinfo(found);
    }
    if (fd < 0) {
        error_prefix(err, "listening on %.*s", STR_ARG(address));
        return -1;
    }
    bool is_v4 = bound.any.sa_family == AF_INET;
    *is_loopback = is_v4 ? ntohl(bound.v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET
                         : IN6_IS_ADDR_LOOPBACK(&bound.v6.sin6_addr);
    buffer_format(url, "http://%.*s:%u", STR_ARG(host),
                  ntohs(is_v4 ? bound.v4.sin_port : bound.v6.sin6_port));
    return fd;
}
