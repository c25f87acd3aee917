#include "server/http/failure.h"

#include "common/json_fields.h"

#include <microhttpd.h>

static const struct {
    unsigned status;
    const char *code;
} failures[] = {
    [ERR_INVALID] = {MHD_HTTP_BAD_REQUEST, "invalid"},
    [ERR_UNAUTHORIZED] = {MHD_HTTP_UNAUTHORIZED, "unauthorized"},
    [ERR_FORBIDDEN] = {MHD_HTTP_FORBIDDEN, "forbidden"},
    [ERR_NOT_FOUND] = {MHD_HTTP_NOT_FOUND, "not_found"},
    [ERR_CONFLICT] = {MHD_HTTP_CONFLICT, "conflict"},
    [ERR_TOO_LARGE] = {MHD_HTTP_CONTENT_TOO_LARGE, "too_large"},
    [ERR_TOO_SLOW] = {MHD_HTTP_REQUEST_TIMEOUT, "too_slow"},
    [ERR_BUSY] = {MHD_HTTP_SERVICE_UNAVAILABLE, "busy"},
    [ERR_STORAGE] = {MHD_HTTP_INSUFFICIENT_STORAGE, "storage"},
    [ERR_SYSTEM] = {MHD_HTTP_INTERNAL_SERVER_ERROR, "system"},
};

unsigned failure_status(const struct error *err) {
    return failures[err->kind].status;
}

json_t *failure_document(const struct error *err) {
    struct error told = *err;
    // "Permission denied" alone would read as the caller's own lack of rights.
    if (err->kind == ERR_STORAGE)
        error_prefix(&told, "the server's data folder is failing");
    return JSON_OBJECT_OF({"error", JSON_OBJECT_OF({"code", json_string(failures[err->kind].code)},
                                                   {"message", json_text(str_from(told.text))})});
}

void failure_send(int fd, const struct error *err) {
    SCOPED(json_release) json_t *document = failure_document(err);
    SCOPED(buffer_release) struct buffer body = {0};
    json_write(&body, document);
    unsigned status = failure_status(err);
    SCOPED(buffer_release) struct buffer reply = {0};
    buffer_format(&reply,
                  "HTTP/1.1 %u %s\r\nConnection: close\r\nContent-Type: application/json\r\n"
                  "X-Content-Type-Options: nosniff\r\nContent-Length: %zu\r\n%s\r\n%s",
                  status, MHD_get_reason_phrase_for(status), body.len,
                  err->kind == ERR_BUSY ? "Retry-After: " RETRY_AFTER_S "\r\n" : "", body.ptr);
    send(fd, reply.ptr, reply.len, MSG_DONTWAIT | MSG_NOSIGNAL);
}
