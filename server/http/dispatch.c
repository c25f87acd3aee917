#include "server/http/dispatch.h"

#include "common/clock.h"
#include "server/http/access.h"
#include "server/http/address.h"
#include "server/http/failure.h"
#include "server/http/reply.h"
#include "server/http/request_log.h"
#include "server/http/router.h"
#include "server/http/url.h"

#include <inttypes.h>
#include <stdlib.h>

// A usual body claims nothing, so that an upload can be finished while uploads hold all there is.
enum { JSON_UNCLAIMED_MAX_BYTES = 128 << 10 };

static bool find_base_url(struct exchange *exchange, struct error *err) {
    struct request *request = &exchange->request;
    struct http_server *server = exchange->listener->server;
    struct str host = request_header(request, "Host");
    struct str url = request_header(request, "Racebook-Base-Url");
    if (server->settings.public_url.len > 0 || exchange->listener->is_socket ||
        (url.len == 0 && host.len == 0))
        request->base_url = http_server_base_url(server, request->arena);
    else if (url.len == 0)
        request->base_url = arena_format(request->arena, "http://%s", host.ptr);
    else if (url_parse_base(&url, &(struct url){0}))
        request->base_url = arena_copy(request->arena, url);
    else
        return error_set(err, ERR_INVALID, "Racebook-Base-Url is not an http or https URL");
    return true;
}

static bool check_body_size(const struct exchange *exchange, uint64_t bytes, struct error *err) {
    uint64_t limit = exchange->route->body_max_bytes;
    if (bytes <= limit)
        return true;
    bool in_mib = limit > 0 && limit % (1 << 20) == 0;
    return error_set(err, ERR_TOO_LARGE, "the body is over this route's limit of %" PRIu64 " %s",
                     in_mib ? limit >> 20 : limit, in_mib ? "MiB" : "bytes");
}

// 0 if there is none. It is no bound: a chunked body can have one too.
static uint64_t declared_body_bytes(const struct exchange *exchange) {
    uint64_t bytes = 0;
    str_to_u64(request_header(&exchange->request, "Content-Length"), 10, &bytes);
    return bytes;
}

static bool admit(struct exchange *exchange, struct error *err) {
    if (!connection_begin_request(exchange->connection, err) || !router_find(exchange, err) ||
        !access_admit(exchange, err) || !find_base_url(exchange, err) ||
        !check_body_size(exchange, declared_body_bytes(exchange), err))
        return false;
    const struct route *route = exchange->route;
    enum lane lane = str_equal(str_from(route->method), STR("GET")) ? LANE_READ : LANE_WRITE;
    // Strangers must not be able to fill a lane, and /healthz must answer when one is full.
    if (route->audience != AUDIENCE_ANYONE &&
        !connection_enter_lane(exchange->connection, lane, err))
        return false;
    return !route->begin || route->begin(&exchange->request, err);
}

static bool take_body(struct exchange *exchange, struct str bytes, struct error *err) {
    if (!check_body_size(exchange, exchange->body_bytes, err))
        return false;
    const struct sink *sink = &exchange->request.sink;
    if (sink->write)
        return sink->write(sink->state, bytes, err);
    buffer_add(&exchange->json_text, bytes);
    exchange->json_max_bytes += bytes.len + json_parse_max_bytes(bytes);
    return exchange->json_max_bytes <= JSON_UNCLAIMED_MAX_BYTES ||
           claim_resize(&exchange->json_claim, exchange->json_max_bytes, err);
}

static bool handle(struct exchange *exchange, struct error *err) {
    struct request *request = &exchange->request;
    if (!exchange->route->begin) {
        struct str text = buffer_str(&exchange->json_text);
        request->json = text.len > 0 ? json_parse(text, err) : json_object();
        if (!request->json)
            return false;
        if (!json_is_object(request->json))
            return error_set(err, ERR_INVALID, "the body must be a JSON object");
    }
    return access_confirm(exchange, err) && exchange->route->handle(request, err);
}

static void release_sink(struct exchange *exchange) {
    struct sink *sink = &exchange->request.sink;
    if (sink->release)
        sink->release(sink->state);
    *sink = (struct sink){0};
}

static void release_json(struct exchange *exchange) {
    json_release(&exchange->request.json);
    buffer_release(&exchange->json_text);
    claim_release(&exchange->json_claim);
}

static enum MHD_Result answer(struct exchange *exchange) {
    // A client that has its answer may count on the sink's work being over.
    if (!exchange->stream.read)
        release_sink(exchange);
    if (exchange->has_failed)
        reply_failure(exchange);
    connection_await_reading(exchange->connection);
    return reply_send(exchange);
}

// The library takes no reply inside a body, so the rest is read and thrown away first.
static void refuse_rest(struct exchange *exchange) {
    exchange->has_failed = true;
    exchange->status = failure_status(&exchange->failure);
    // At once, or the others that share the memory would be refused too.
    release_sink(exchange);
    release_json(exchange);
}

static struct exchange *exchange_create(struct listener *listener, struct MHD_Connection *mhd,
                                        const char *method, const char *target) {
    struct exchange *exchange = allocated(malloc(sizeof(*exchange)));
    *exchange = (struct exchange){
        .request = {.arena = &exchange->arena, .engine = listener->server->engine},
        .listener = listener,
        .mhd = mhd,
        .connection =
            MHD_get_connection_info(mhd, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context,
        .started_ms = monotonic_ms(),
        .json_claim = {.pool = listener->server->engine->pool},
        .failure = {ERR_SYSTEM, "the request failed"},
    };
    exchange->method = arena_copy(&exchange->arena, str_from(method));
    exchange->target = arena_copy(&exchange->arena, str_from(target));
    return exchange;
}

// This runs once for the head, once for each piece of the body and once at its end. A reply can be
// queued only on the first call, which closes the connection, or on the last.
enum MHD_Result exchange_advance(void *context, struct MHD_Connection *mhd, const char *target,
                                 const char *method, UNUSED const char *version, const char *bytes,
                                 size_t *size, void **state) {
    struct exchange *exchange = *state;
    if (!exchange) {
        exchange = *state = exchange_create(context, mhd, method, target);
        exchange->has_failed = !admit(exchange, &exchange->failure);
        bool has_body = declared_body_bytes(exchange) > 0 ||
                        request_header(&exchange->request, "Transfer-Encoding").len > 0;
        exchange->is_body_unread = exchange->has_failed && has_body;
        if (exchange->is_body_unread)
            return answer(exchange);
        connection_await_body(exchange->connection, 0);
        return MHD_YES;
    }
    if (!connection_work(exchange->connection, &exchange->failure)) {
        refuse_rest(exchange);
        return MHD_NO;
    }
    struct str piece = {bytes, *size};
    if (piece.len == 0) {
        exchange->has_failed = exchange->has_failed || !handle(exchange, &exchange->failure);
        return answer(exchange);
    }
    *size = 0;
    exchange->body_bytes += piece.len;
    if (!exchange->has_failed && !take_body(exchange, piece, &exchange->failure))
        refuse_rest(exchange);
    // The rest of a refused body earns no time, so an endless one ends.
    connection_await_body(exchange->connection, exchange->has_failed ? 0 : piece.len);
    return MHD_YES;
}

void exchange_complete(void *context, UNUSED struct MHD_Connection *mhd, void **state,
                       UNUSED enum MHD_RequestTerminationCode code) {
    // The code also tells of a failure when a client hangs up right after a whole reply.
    struct listener *listener = context;
    struct exchange *exchange = *state;
    if (!exchange)
        return;
    *state = NULL;
    if (exchange->stream.release)
        exchange->stream.release(exchange->stream.state);
    release_sink(exchange);
    int64_t elapsed_ms = monotonic_ms() - exchange->started_ms;
    metrics_count(&listener->server->metrics, exchange->route, exchange->status,
                  exchange->body_bytes, elapsed_ms);
    request_log(exchange, elapsed_ms);
    release_json(exchange);
    connection_end_request(exchange->connection);
    if (exchange->is_body_unread)
        connection_linger(exchange->connection);
    arena_release(&exchange->arena);
    free(exchange);
}
