// What monitoring asks for.
#include "common/json_fields.h"
#include "server/http/exchange.h"
#include "server/maintenance/usage.h"

static bool health_get(struct request *request, struct error *err) {
    if (store_check_health(request->engine->store, err))
        return reply_json(request, JSON_OBJECT_OF({"status", json_string("ok")}));
    // A monitor expects 503, whatever the cause.
    err->kind = ERR_BUSY;
    return false;
}

static bool metrics_get(struct request *request, struct error *err) {
    struct http_server *server = exchange_of(request)->listener->server;
    SCOPED(store_return) struct db *db = store_read(request->engine->store);
    struct usage usage = usage_measure(db);
    if (!db_check(db, err))
        return false;
    struct buffer out = {0};
    metrics_write(&server->metrics, &out);
    metrics_write_gauge(&out, "racebook_http_connections", "Open connections.",
                        (int64_t)connections_open_count(server->connections));
    metrics_write_gauge(&out, "racebook_http_requests_in_flight", "Requests under way.",
                        (int64_t)connections_request_count(server->connections));
    metrics_write_gauge(&out, "racebook_projects", "Stored projects.", usage.projects);
    metrics_write_gauge(&out, "racebook_runs", "Stored runs.", usage.runs);
    metrics_write_gauge(&out, "racebook_open_races", "Open races.", usage.open_races);
    metrics_write_gauge(&out, "racebook_database_bytes", "Size of the database.",
                        usage.database_bytes);
    metrics_write_gauge(&out, "racebook_binary_bytes", "Size of the stored binaries.",
                        usage.binary_bytes);
    metrics_write_gauge(&out, "racebook_webhook_deliveries_pending", "Runs still to be announced.",
                        usage.pending_deliveries);
    return reply_buffer(request, "text/plain; version=0.0.4; charset=utf-8", &out);
}

const struct route status_routes[] = {
    {"GET", "/healthz", .audience = AUDIENCE_ANYONE, .handle = health_get},
    {"GET", "/metrics", SCOPE_READ, .audience = AUDIENCE_TOKEN, .handle = metrics_get},
    {0},
};
