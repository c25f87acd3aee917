#include "server/http/address.h"

#include "common/local_server.h"
#include "server/http/exchange.h"

struct str http_server_url(struct http_server *server) {
    pthread_mutex_lock(&server->tcp_mutex);
    struct str url = buffer_str(&server->tcp_url);
    pthread_mutex_unlock(&server->tcp_mutex);
    return url;
}

struct str http_server_base_url(struct http_server *server, struct arena *arena) {
    struct str url = server->settings.public_url;
    if (url.len == 0)
        url = http_server_url(server);
    return url.len > 0 ? arena_copy(arena, url)
                       : arena_format(arena, "http://127.0.0.1:%u",
                                      local_server_port(store_folder(server->engine->store)));
}
