// HTTP requests over TCP or a Unix socket, made by libcurl. Redirects are never followed, and
// loopback addresses never go through a proxy. A client belongs to one thread at a time.
#pragma once

#include "common/buffer.h"
#include "common/error.h"

// A stretch of a request's body: `bytes`, or the first `size` bytes of the file at `path`.
struct http_piece {
    struct str bytes;
    const char *path;
    uint64_t size;
};

struct http_call {
    const char *method;
    const char *url;            // http or https. With a socket, its host is only a name.
    const char *socket_path;    // NULL for TCP.
    const char *ca_file;        // NULL for the system's authorities.
    const char *const *headers; // "Name: value" lines up to a NULL. May be NULL.
    const struct http_piece *pieces;
    size_t piece_count;
    long timeout_s; // For the whole call; 0 for none.
    long stall_s;   // How long nothing may move; 0 for ten minutes.
    // If set, it gets the body of a 2xx answer bit by bit, and the answer's body stays empty.
    bool (*receive)(void *context, struct str bytes, struct error *err);
    void (*progress)(void *context, uint64_t sent_bytes, uint64_t total_bytes);
    void *context;
};

struct http_answer {
    int status;
    long retry_after_s; // 0 without that header.
    struct buffer body;
};

// Keeps its connection open between calls.
struct http_client *http_client_create(void);
// Accepts a pointer to NULL.
void http_client_release(struct http_client **client);

// True if an answer came, whatever its status. A failure of the network is ERR_BUSY. `*answer`
// starts zeroed or from an earlier call, and is to be released either way.
MUST_USE bool http_client_send(struct http_client *client, const struct http_call *call,
                               struct http_answer *answer, struct error *err);
void http_answer_release(struct http_answer *answer);

// Appends `text` percent-encoded, as a segment of a path or a value in a query.
void url_add_encoded(struct buffer *url, struct str text);
