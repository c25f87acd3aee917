#include "server/http/request_log.h"

#include "common/text.h"
#include "server/upkeep/journal.h"

#include <inttypes.h>
#include <netdb.h>

enum { METHOD_MAX_BYTES = 16, TARGET_MAX_BYTES = 1024 };

static void add_peer(struct buffer *line, const struct exchange *exchange) {
    char host[NI_MAXHOST] = "socket";
    if (!exchange->listener->is_socket) {
        const struct sockaddr *address =
            MHD_get_connection_info(exchange->mhd, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
        socklen_t size = address->sa_family == AF_INET ? sizeof(struct sockaddr_in)
                                                       : sizeof(struct sockaddr_in6);
        getnameinfo(address, size, host, sizeof(host), NULL, 0, NI_NUMERICHOST);
    }
    buffer_add(line, str_from(host));
}

// The query is left out: it is where people put secrets by mistake.
void request_log(const struct exchange *exchange, int64_t elapsed_ms) {
    SCOPED(buffer_release) struct buffer line = {0};
    add_peer(&line, exchange);
    buffer_format(&line, " %.*s %.*s %u %" PRId64 "ms in=%" PRIu64,
                  STR_ARG(text_cut(exchange->method, METHOD_MAX_BYTES)),
                  STR_ARG(text_cut(exchange->target, TARGET_MAX_BYTES)), exchange->status,
                  elapsed_ms, exchange->body_bytes);
    if (exchange->caller.token)
        buffer_format(&line, " token=%" PRId64, exchange->caller.token->id);
    if (exchange->has_failed)
        buffer_format(&line, " error: %s", exchange->failure.text);
    journal_write("%s", line.ptr);
}
