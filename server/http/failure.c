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
