#include "client/api.h"

#include "client/context/remote.h"
#include "common/clock.h"
#include "common/digest.h"
#include "common/file.h"
#include "common/local_server.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FIRST_PAUSE_MS = 150,
    MAX_ATTEMPTS = 4,
    MAX_INVITED_ATTEMPTS = 10, // When the server itself says when to come back.
    RETRY_BUDGET_MS = 60 * MS_PER_S,
    STALL_S = 60,
    PROGRESS_MIN_BYTES = 4 << 20,
};

struct api {
    struct arena arena;
    const struct options *options;
    const struct context *context;
    struct terminal *log;
    struct http_client *client; // NULL until the first call.
    struct local_server local;
    bool is_local, has_token;
    struct str url, shown_url;
    str_vec headers;
};

struct exchange {
    struct api *api;
    const struct api_call *call;
    int sink_fd; // -1 to keep the answer in memory.
    uint64_t shown_percent;
    struct http_answer answer;
};

static void add_header(struct api *api, const char *start, struct str value) {
    for (size_t i = 0; i < value.len; i++)
        if ((unsigned char)value.ptr[i] < ' ')
            return;
    if (value.len > 0)
        VEC_PUSH(&api->arena, &api->headers,
                 arena_format(&api->arena, "%s%.*s", start, STR_ARG(value)));
}

struct api *api_create(const struct options *options, const struct context *context,
                       struct str token, struct terminal *log) {
    struct api *api = allocated(calloc(1, sizeof(*api)));
    *api = (struct api){
        .options = options,
        .context = context,
        .log = log,
        .local = LOCAL_SERVER_CLOSED,
        .is_local = options->server.len == 0,
        .has_token = token.len > 0,
        .url = options->server.len ? options->server : STR(LOCAL_SERVER_URL),
    };
    while (str_eat_end(&api->url, STR("/")))
        continue;
    api->shown_url = url_without_credentials(&api->arena, api->url);
    add_header(api,
               "Racebook-Actor: ", context->user.len ? context->user : str_from(getenv("USER")));
    if (!api->is_local) {
        add_header(api, "Authorization: Bearer ", token);
        add_header(api, "Racebook-Base-Url: ", api->shown_url);
    }
    return api;
}

void api_release(struct api **api) {
    if (!*api)
        return;
    http_client_release(&(*api)->client);
    local_server_release(&(*api)->local);
    arena_release(&(*api)->arena);
    free(*api);
    *api = NULL;
}

void api_path_add_query(struct buffer *path, const char *name, struct str value) {
    if (value.len == 0)
        return;
    buffer_format(path, "%c%s=", str_contains(buffer_str(path), STR("?")) ? '&' : '?', name);
    url_add_encoded(path, value);
}

void api_body_set(json_t *body, const char *key, struct str text) {
    if (text.len > 0)
        json_object_set_new(body, key, json_text(text));
}

static bool on_receive(void *context, struct str bytes, struct error *err) {
    return fd_write(((struct exchange *)context)->sink_fd, bytes, "the server's answer", err);
}

static void on_progress(void *context, uint64_t sent_bytes, uint64_t total_bytes) {
    struct exchange *exchange = context;
    if (total_bytes < PROGRESS_MIN_BYTES ||
        sent_bytes * 100 / total_bytes == exchange->shown_percent)
        return;
    exchange->shown_percent = sent_bytes * 100 / total_bytes;
    terminal_progress(exchange->api->log, "sending %s: %d%% of %d MiB",
                      exchange->call->progress_label, (int)exchange->shown_percent,
                      (int)(total_bytes >> 20));
}

static void url_build(struct buffer *url, const struct api *api, const char *path) {
    buffer_add(url, api->url);
    if (path[0] != '/') {
        buffer_add(url, STR("/api/v1/projects/"));
        url_add_encoded(url, api->context->project);
        buffer_add(url, path[0] ? STR("/") : STR(""));
    }
    buffer_add(url, str_from(path));
}

static bool send_once(struct exchange *exchange, struct error *err) {
    struct api *api = exchange->api;
    const struct api_call *call = exchange->call;
    SCOPED(buffer_release) struct buffer url = {0};
    SCOPED(buffer_release) struct buffer body = {0};
    url_build(&url, api, call->path);
    if (call->body)
        json_write(&body, call->body);
    struct http_piece body_piece = {.bytes = buffer_str(&body)};

    const char **headers = ARENA_NEW(&api->arena, const char *, api->headers.count + 2);
    headers[0] = call->piece_count ? "Content-Type: application/octet-stream"
                                   : "Content-Type: application/json";
    for (size_t i = 0; i < api->headers.count; i++)
        headers[i + 1] = api->headers.items[i].ptr;
    struct http_call request = {
        .method = call->method,
        .url = url.ptr,
        .socket_path = api->is_local ? api->local.socket_path : NULL,
        .ca_file = api->options->ca_file.len ? api->options->ca_file.ptr : NULL,
        .headers = headers,
        .pieces = call->body ? &body_piece : call->pieces,
        .piece_count = call->body ? 1 : call->piece_count,
        .stall_s = call->is_slow ? 0 : STALL_S,
        .receive = exchange->sink_fd >= 0 ? on_receive : NULL,
        .progress = call->progress_label && api->log->is_interactive ? on_progress : NULL,
        .context = exchange,
    };
    if (exchange->sink_fd >= 0 &&
        (ftruncate(exchange->sink_fd, 0) != 0 || lseek(exchange->sink_fd, 0, SEEK_SET) != 0))
        return error_errno(err, "making room for the server's answer");
    bool ok = http_client_send(api->client, &request, &exchange->answer, err);
    terminal_progress_end(api->log);
    if (ok || api->is_local)
        return ok || error_wrap(err, "calling the local server");
    return error_wrap(err, "calling %s", api->shown_url.ptr);
}

static enum error_kind refusal_kind(int status, bool is_racebook) {
    static const struct {
        int status;
        enum error_kind kind;
    } kinds[] = {
        {400, ERR_INVALID},  {401, ERR_UNAUTHORIZED}, {403, ERR_FORBIDDEN}, {404, ERR_NOT_FOUND},
        {409, ERR_CONFLICT}, {413, ERR_TOO_LARGE},    {507, ERR_STORAGE},
    };
    if (status == 408 || status == 429 || (status >= 502 && status <= 504))
        return ERR_BUSY;
    // What a proxy or a stranger says is no judgement of the input.
    for (size_t i = 0; i < COUNT(kinds) && is_racebook; i++)
        if (kinds[i].status == status)
            return kinds[i].kind;
    return ERR_SYSTEM;
}

static bool answer_check(const struct exchange *exchange, struct error *err) {
    const struct api *api = exchange->api;
    int status = exchange->answer.status;
    if (status / 100 == 2)
        return true;
    SCOPED(json_release) json_t *document = json_parse(buffer_str(&exchange->answer.body), err);
    struct str message = json_get_str(json_object_get(document, "error"), "message");
    enum error_kind kind = refusal_kind(status, message.len > 0);
    if (message.len == 0)
        return error_set(err, kind, "%s answered with HTTP status %d%s", api->shown_url.ptr, status,
                         status / 100 == 3 ? "; name the address that it redirects to" : "");
    const char *hint = kind != ERR_UNAUTHORIZED ? ""
                       : api->has_token         ? " (check RACEBOOK_TOKEN)"
                                                : " (RACEBOOK_TOKEN is not set)";
    return error_set(err, kind, "%.*s%s", STR_ARG(message), hint);
}

// How long to wait after the failure of attempt number `attempt`, or -1 to give up.
static int64_t pause_ms(const struct exchange *exchange, int attempt) {
    const struct http_answer *answer = &exchange->answer;
    bool was_turned_away = answer->status == 408 || answer->status == 429 || answer->status == 503;
    if (!was_turned_away && !exchange->call->is_repeatable &&
        strcmp(exchange->call->method, "GET") != 0)
        return -1;
    if (attempt >= (answer->retry_after_s > 0 ? MAX_INVITED_ATTEMPTS : MAX_ATTEMPTS) ||
        answer->retry_after_s > RETRY_BUDGET_MS / MS_PER_S)
        return -1;
    // Jobs that failed together should not come back together.
    int64_t step_ms = FIRST_PAUSE_MS << (attempt < MAX_ATTEMPTS ? attempt - 1 : MAX_ATTEMPTS - 1);
    struct digest random = digest_random();
    int64_t jitter_ms = (int64_t)(digest_short(digest_str(&random)) % (uint64_t)step_ms);
    return (answer->retry_after_s > 0 ? answer->retry_after_s * MS_PER_S : step_ms / 2) + jitter_ms;
}

static bool exchange_run(struct exchange *exchange, struct error *err) {
    struct api *api = exchange->api;
    if (!api->client)
        api->client = http_client_create();
    int64_t deadline_ms = monotonic_ms() + RETRY_BUDGET_MS;
    for (int attempt = 1;; attempt++) {
        if (api->is_local && (api->local.lock_fd < 0 || attempt > 1) &&
            !local_server_connect(&api->local, api->context->data.ptr, err)) {
            err->kind = ERR_SYSTEM;
            return error_wrap(err, "opening the local data (--data names another folder)");
        }
        if (send_once(exchange, err) && answer_check(exchange, err))
            return true;
        int64_t wait_ms = err->kind == ERR_BUSY ? pause_ms(exchange, attempt) : -1;
        if (wait_ms < 0 || monotonic_ms() + wait_ms > deadline_ms)
            return false;
        terminal_progress(api->log, "trying again: %s", err->text);
        poll(NULL, 0, (int)wait_ms);
    }
}

bool api_reject_answer(const struct api *api, struct error *err) {
    return error_set(err, ERR_SYSTEM, "%s does not answer like a racebook server",
                     api->shown_url.ptr);
}

json_t *api_send(struct api *api, const struct api_call *call, struct error *err) {
    struct exchange exchange = {.api = api, .call = call, .sink_fd = -1};
    json_t *document = NULL;
    if (exchange_run(&exchange, err)) {
        struct str body = buffer_str(&exchange.answer.body);
        document = body.len ? json_parse(body, err) : json_object();
        if (!document)
            api_reject_answer(api, err);
    }
    http_answer_release(&exchange.answer);
    return document;
}

json_t *api_json(struct api *api, const char *method, const char *path, const json_t *body,
                 struct error *err) {
    return api_send(api, &(struct api_call){.method = method, .path = path, .body = body}, err);
}

json_t *api_race(struct api *api, struct str id, struct error *err) {
    SCOPED(buffer_release) struct buffer path = {0};
    buffer_add(&path, STR("races/"));
    url_add_encoded(&path, id);
    if (id.len > 0 && id.ptr[0] != '.')
        return api_json(api, "GET", path.ptr, NULL, err);
    error_fill(err, ERR_INVALID, "\"%.*s\" is not the id of a race", STR_ARG(id));
    return NULL;
}

bool api_download(struct api *api, const struct api_call *call, int fd, struct error *err) {
    struct exchange exchange = {.api = api, .call = call, .sink_fd = fd};
    bool ok = exchange_run(&exchange, err);
    http_answer_release(&exchange.answer);
    return ok;
}
