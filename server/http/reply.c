#include "server/http/reply.h"

#include "server/http/failure.h"

#include <string.h>

enum { STREAM_PIECE_BYTES = 64 << 10 };

// Nothing that the API answers is a page, whatever a browser makes of its contents.
#define DATA_POLICY "default-src 'none'; frame-ancestors 'none'; sandbox"

static void reply_discard(struct exchange *exchange) {
    if (exchange->response)
        MHD_destroy_response(exchange->response);
    exchange->response = NULL;
    exchange->has_own_policy = exchange->has_own_caching = false;
}

static bool reply_with(struct request *request, const char *type, struct MHD_Response *response) {
    struct exchange *exchange = exchange_of(request);
    reply_discard(exchange);
    exchange->response = allocated(response);
    exchange->status = MHD_HTTP_OK;
    reply_header(request, "Content-Type", type);
    return true;
}

void reply_header(struct request *request, const char *name, const char *value) {
    struct exchange *exchange = exchange_of(request);
    exchange->has_own_policy |= strcasecmp(name, "Content-Security-Policy") == 0;
    exchange->has_own_caching |= strcasecmp(name, "Cache-Control") == 0;
    // The library refuses a value with a line break, so none can add a header of its own.
    MHD_add_response_header(exchange->response, name, value);
}

bool reply_bytes(struct request *request, const char *type, struct str bytes) {
    return reply_with(
        request, type,
        MHD_create_response_from_buffer(bytes.len, (void *)bytes.ptr, MHD_RESPMEM_MUST_COPY));
}

bool reply_buffer(struct request *request, const char *type, struct buffer *buffer) {
    struct buffer taken = *buffer;
    *buffer = (struct buffer){0};
    return reply_with(request, type,
                      MHD_create_response_from_buffer(taken.len, taken.ptr, MHD_RESPMEM_MUST_FREE));
}

bool reply_json(struct request *request, json_t *value) {
    if (!value)
        return false;
    struct buffer text = {0};
    json_write(&text, value);
    json_decref(value);
    buffer_add_char(&text, '\n');
    return reply_buffer(request, JSON_TYPE, &text);
}

bool reply_file(struct request *request, const char *type, int fd, uint64_t size) {
    return reply_with(request, type, MHD_create_response_from_fd64(size, fd));
}

static ssize_t read_stream(void *context, UNUSED uint64_t position, char *bytes, size_t room) {
    struct exchange *exchange = context;
    size_t len = 0;
    exchange->has_failed =
        !exchange->stream.read(exchange->stream.state, bytes, room, &len, &exchange->failure);
    if (exchange->has_failed)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    return len > 0 ? (ssize_t)len : MHD_CONTENT_READER_END_OF_STREAM;
}

// The exchange releases the stream: the library would do so only after the arena has gone.
bool reply_stream(struct request *request, const char *type, struct stream stream) {
    struct exchange *exchange = exchange_of(request);
    exchange->stream = stream;
    return reply_with(request, type,
                      MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, STREAM_PIECE_BYTES,
                                                        read_stream, exchange, NULL));
}

void reply_failure(struct exchange *exchange) {
    struct request *request = &exchange->request;
    enum error_kind kind = exchange->failure.kind;
    reply_json(request, failure_document(&exchange->failure));
    exchange->status = failure_status(&exchange->failure);
    if (kind == ERR_BUSY)
        reply_header(request, "Retry-After", RETRY_AFTER_S);
    if (kind == ERR_UNAUTHORIZED)
        reply_header(request, "WWW-Authenticate", "Bearer");
    if (exchange->allowed_methods.len > 0) {
        exchange->status = MHD_HTTP_METHOD_NOT_ALLOWED;
        reply_header(request, "Allow", exchange->allowed_methods.ptr);
    }
}

enum MHD_Result reply_send(struct exchange *exchange) {
    struct request *request = &exchange->request;
    if (!exchange->has_own_policy)
        reply_header(request, "Content-Security-Policy", DATA_POLICY);
    if (!exchange->has_own_caching)
        reply_header(request, "Cache-Control", "no-store");
    reply_header(request, "X-Content-Type-Options", "nosniff");
    reply_header(request, "X-Frame-Options", "DENY");
    reply_header(request, "Cross-Origin-Resource-Policy", "same-origin");
    reply_header(request, "Referrer-Policy", "same-origin");
    enum MHD_Result result =
        MHD_queue_response(exchange->mhd, exchange->status, exchange->response);
    reply_discard(exchange);
    return result;
}
