// The inside of the server and of a request, for the files that carry one from socket to handler.
// An exchange belongs to its connection's thread, and ends with exchange_complete.
#pragma once

#include "common/map.h"
#include "server/http/connections.h"
#include "server/http/metrics.h"
#include "server/http/route.h"
#include "server/http/settings.h"
#include "server/store/tokens.h"
#include "server/upload/pool.h"

#include <microhttpd.h>

struct listener {
    struct http_server *server;
    struct MHD_Daemon *daemon; // NULL until it listens.
    bool is_socket, is_loopback;
};

struct http_server {
    struct engine *engine;
    struct http_settings settings;
    struct connections *connections;
    struct metrics metrics;
    int folder_fd;
    struct listener socket;
    pthread_mutex_t tcp_mutex; // Guards the rest.
    struct listener tcp;
    struct buffer tcp_url;
    bool is_stopping;
};

struct caller {
    bool needs_token; // False on the socket, and on a loopback address while no token exists.
    api_token_vec
        tokens; // The valid ones that it holds: by its Authorization header, or by cookies.
    const struct api_token *token; // The one of them that serves this request; NULL without any.
    str_vec cookie_names, cookie_secrets; // Of its sessions on this server.
    struct str person_header; // Set if the request comes through a proxy that names the person.
    struct str person;        // Whom that header names, if anyone.
    id_vec public_projects;
};

struct exchange {
    struct request request; // First, so that a handler's request leads here.
    struct arena arena;
    struct listener *listener;
    struct MHD_Connection *mhd;
    struct connection *connection;
    struct str method, target; // The target is the path as it was sent.
    int64_t started_ms;

    const struct route *route;
    struct map path, query;     // From names to struct str.
    struct str allowed_methods; // Set if the path is right and the method is not.
    struct caller caller;

    uint64_t body_bytes;
    bool is_body_unread; // The reply came first.
    struct buffer json_text;
    size_t json_max_bytes; // What the text and its values may come to.
    struct claim json_claim;

    bool has_failed;
    struct error failure;
    unsigned status; // 0 until there is a reply.
    struct MHD_Response *response;
    bool has_own_policy, has_own_caching;
    struct stream stream;
};

static inline struct exchange *exchange_of(const struct request *request) {
    return (struct exchange *)request;
}
