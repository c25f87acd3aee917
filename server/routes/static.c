// The web view's files. They come from a fixed table, so no path reaches the file system.
#include "common/digest.h"
#include "server/export/web_files.h"
#include "server/http/exchange.h"

#define PAGE_POLICY                                                                                \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "              \
    "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

static const char *type_of(struct str name) {
    static const struct {
        const char *ending, *type;
    } types[] = {
        {".html", "text/html; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".svg", "image/svg+xml"},
    };
    for (size_t i = 0; i < COUNT(types); i++) {
        if (str_ends(name, str_from(types[i].ending)))
            return types[i].type;
    }
    return "application/octet-stream";
}

static bool file_get(struct request *request, struct error *err) {
    struct str name = request_path(request, "file");
    if (name.len == 0)
        name = STR("index.html");
    const struct embedded_file *file = web_files;
    while (file->name && !str_equal(name, str_from(file->name)))
        file++;
    if (!file->name)
        return error_set(err, ERR_NOT_FOUND, "there is no such file");
    struct str tag = arena_format(request->arena, "\"%s\"", digest_of(embedded_str(file)).hex);
    reply_bytes(request, type_of(name), embedded_str(file));
    // The library leaves the body out of such a reply.
    if (str_contains(request_header(request, "If-None-Match"), tag))
        exchange_of(request)->status = MHD_HTTP_NOT_MODIFIED;
    reply_header(request, "ETag", tag.ptr);
    reply_header(request, "Cache-Control", "no-cache");
    reply_header(request, "Content-Security-Policy", PAGE_POLICY);
    return true;
}

const struct route static_routes[] = {
    {"GET", "/{file...}", .audience = AUDIENCE_ANYONE, .handle = file_get},
    {0},
};
