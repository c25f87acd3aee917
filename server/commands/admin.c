// The commands that go through the folder's socket, so that its server stays the only writer.
#include "server/commands/commands.h"

#include "common/http_client.h"
#include "common/json.h"
#include "common/local_server.h"
#include "common/text.h"
#include "server/http/route.h"
#include "server/store/scope.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static json_t *read_answer(const struct http_answer *answer, struct error *err) {
    json_t *document = json_parse(buffer_str(&answer->body), err);
    if (!document || answer->status == 200)
        return document;
    error_fill(err, answer->status == 400 ? ERR_INVALID : ERR_SYSTEM, "%.*s",
               STR_ARG(json_get_str(json_object_get(document, "error"), "message")));
    json_decref(document);
    return NULL;
}

// A POST of `body`, or a GET if that is NULL. Returns NULL and fills `err` on failure.
static json_t *ask(const struct arguments *arguments, const char *path, const json_t *body,
                   struct error *err) {
    SCOPED(local_server_release) struct local_server server = LOCAL_SERVER_CLOSED;
    if (!local_server_connect(&server, arguments->values[OPTION_DATA], err))
        return NULL;
    SCOPED(buffer_release) struct buffer text = {0};
    if (body)
        json_write(&text, body);
    struct http_call call = {
        .method = body ? "POST" : "GET",
        .url = arena_format(arguments->arena, LOCAL_SERVER_URL "%s", path).ptr,
        .socket_path = server.socket_path,
        .pieces = &(struct http_piece){.bytes = buffer_str(&text)},
        .piece_count = body ? 1 : 0,
    };
    SCOPED(http_client_release) struct http_client *client = http_client_create();
    SCOPED(http_answer_release) struct http_answer answer = {0};
    return http_client_send(client, &call, &answer, err) ? read_answer(&answer, err) : NULL;
}

// A mistyped path must not become a new data folder.
static bool has_data(const struct arguments *arguments, struct error *err) {
    const char *folder = arguments->values[OPTION_DATA];
    return access(arena_format(arguments->arena, "%s/racebook.db", folder).ptr, F_OK) == 0 ||
           error_errno(err, "%s is not a data folder: racebook.db", folder);
}

static bool put_text(json_t *body, const char *key, const char *value, struct error *err) {
    if (value && !text_is_valid(str_from(value)))
        return error_set(err, ERR_INVALID, "the %s must be UTF-8", key);
    if (value)
        json_object_set_new(body, key, json_string(value));
    return true;
}

static const char *encoded_project(const struct arguments *arguments) {
    SCOPED(buffer_release) struct buffer text = {0};
    url_add_encoded(&text, str_from(arguments->values[OPTION_PROJECT]));
    return arena_copy(arguments->arena, buffer_str(&text)).ptr;
}

// True if that was what the user asked for.
static bool print_as_json(const struct arguments *arguments, const json_t *document) {
    if (!arguments->values[OPTION_JSON])
        return false;
    SCOPED(buffer_release) struct buffer text = {0};
    json_write(&text, document);
    puts(text.ptr);
    return true;
}

static const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "-";
}

bool command_token_create(const struct arguments *arguments, struct error *err) {
    SCOPED(json_release) json_t *body = json_object();
    if (!scopes_parse(str_from(arguments->values[OPTION_SCOPE]), &(unsigned){0}, err) ||
        !put_text(body, "project", arguments->values[OPTION_PROJECT], err) ||
        !put_text(body, "scope", arguments->values[OPTION_SCOPE], err) ||
        !put_text(body, "name", arguments->values[OPTION_NAME], err))
        return false;
    SCOPED(json_release) json_t *answer = ask(arguments, ADMIN_PATH "/tokens", body, err);
    if (answer)
        puts(text_at(answer, "token"));
    return answer;
}

static void print_tokens(const json_t *tokens) {
    static const char row[] = "%-4s %-20s  %-20s  %-18s %-20s %s\n";
    printf(row, "ID", "CREATED", "REVOKED", "SCOPES", "PROJECT", "NAME");
    for (size_t i = 0; i < json_array_size(tokens); i++) {
        const json_t *token = json_array_get(tokens, i), *scopes = json_object_get(token, "scopes");
        SCOPED(buffer_release) struct buffer list = {0};
        for (size_t j = 0; j < json_array_size(scopes); j++)
            buffer_format(&list, "%s%s", j ? "," : "",
                          json_string_value(json_array_get(scopes, j)));
        printf(row, text_at(token, "id"), text_at(token, "created_at"),
               text_at(token, "revoked_at"), buffer_str(&list).ptr, text_at(token, "project"),
               text_at(token, "name"));
    }
}

bool command_token_list(const struct arguments *arguments, struct error *err) {
    struct str path =
        arena_format(arguments->arena, ADMIN_PATH "/tokens?project=%s", encoded_project(arguments));
    SCOPED(json_release)
    json_t *answer = has_data(arguments, err) ? ask(arguments, path.ptr, NULL, err) : NULL;
    if (answer && !print_as_json(arguments, answer))
        print_tokens(json_object_get(answer, "tokens"));
    return answer;
}

bool command_token_revoke(const struct arguments *arguments, struct error *err) {
    SCOPED(json_release) json_t *body = json_object();
    if (!has_data(arguments, err) || !put_text(body, "token", arguments->operand, err))
        return false;
    SCOPED(json_release) json_t *answer = ask(arguments, ADMIN_PATH "/revoke", body, err);
    if (answer)
        printf("Revoked token %s.\n", text_at(answer, "id"));
    return answer;
}

static void print_settings(const json_t *settings) {
    const json_t *webhook = json_object_get(settings, "webhook");
    printf("public:     %s\n", json_get_bool(settings, "public") ? "yes" : "no");
    printf("webhook:    %s\n", text_at(webhook, "url"));
    if (json_is_object(webhook))
        printf("secret:     %s\npending:    %" PRId64 "\nlast error: %s\n",
               text_at(webhook, "secret"), json_get_int(webhook, "pending"),
               text_at(webhook, "last_error"));
}

bool command_project(const struct arguments *arguments, struct error *err) {
    const char *const *given = arguments->values;
    if (given[OPTION_PUBLIC] && given[OPTION_PRIVATE])
        return error_set(err, ERR_INVALID, "--public does not go with --private");
    if (given[OPTION_WEBHOOK] && given[OPTION_NO_WEBHOOK])
        return error_set(err, ERR_INVALID, "--webhook does not go with --no-webhook");
    SCOPED(json_release) json_t *body = json_object();
    if (given[OPTION_PUBLIC] || given[OPTION_PRIVATE])
        json_object_set_new(body, "public", json_boolean(given[OPTION_PUBLIC]));
    if (given[OPTION_NO_WEBHOOK])
        json_object_set_new(body, "webhook", json_null());
    if (!has_data(arguments, err) || !put_text(body, "webhook", given[OPTION_WEBHOOK], err))
        return false;
    struct str path =
        arena_format(arguments->arena, "/api/v1/projects/%s/settings", encoded_project(arguments));
    SCOPED(json_release)
    json_t *answer = ask(arguments, path.ptr, json_object_size(body) > 0 ? body : NULL, err);
    if (answer && !print_as_json(arguments, answer))
        print_settings(answer);
    return answer;
}

// Takes "unlimited", or a positive number that one of `units` may follow: each is 1024 times the
// one before.
static bool put_limit(json_t *body, const char *key, const char *given, const char *units) {
    if (!given)
        return true;
    struct str digits = str_from(given);
    uint64_t number = 0;
    if (!str_equal(digits, STR("unlimited"))) {
        const char *unit = strchr(units, toupper((unsigned char)given[digits.len - 1]));
        int shift = unit ? 10 * (int)(unit - units + 1) : 0;
        digits.len -= unit != NULL;
        if (!str_to_u64(digits, 10, &number) || number == 0 ||
            number > (uint64_t)INT64_MAX / 2 >> shift)
            return false;
        number <<= shift;
    }
    json_object_set_new(body, key, json_integer((json_int_t)number));
    return true;
}

static void print_retention(const json_t *result) {
    const double mib = 1 << 20;
    int64_t days = json_get_int(result, "keep_days"), most = json_get_int(result, "max_bytes");
    int64_t bytes = json_get_int(result, "bytes");
    const json_t *removed = json_object_get(result, "removed");
    printf(days ? "keep days: %" PRId64 "\n" : "keep days: unlimited\n", days);
    printf(most ? "max size:  %.1f MiB\n" : "max size:  unlimited\n", (double)most / mib);
    printf("size:      %.1f MiB%s\n", (double)bytes / mib,
           most && bytes > most ? " (the rest is permanent, or in recent use)" : "");
    printf("removed:   logs %" PRId64 ", binaries %" PRId64 ", samples %" PRId64
           ", sources %" PRId64 ", runs %" PRId64 ", races %" PRId64 "\n",
           json_get_int(removed, "logs"), json_get_int(removed, "binaries"),
           json_get_int(removed, "samples"), json_get_int(removed, "sources"),
           json_get_int(removed, "runs"), json_get_int(removed, "races"));
}

bool command_retention(const struct arguments *arguments, struct error *err) {
    SCOPED(json_release) json_t *body = json_object();
    if (!put_limit(body, "keep_days", arguments->values[OPTION_KEEP_DAYS], ""))
        return error_set(err, ERR_INVALID, "--keep-days takes a positive number or `unlimited`");
    if (!put_limit(body, "max_bytes", arguments->values[OPTION_MAX_SIZE], "KMGT"))
        return error_set(err, ERR_INVALID, "--max-size takes a size such as 20G, or `unlimited`");
    SCOPED(json_release)
    json_t *answer =
        has_data(arguments, err) ? ask(arguments, ADMIN_PATH "/retention", body, err) : NULL;
    if (answer && !print_as_json(arguments, answer))
        print_retention(answer);
    return answer;
}

bool command_regroup(const struct arguments *arguments, struct error *err) {
    SCOPED(json_release) json_t *body = json_object();
    if (!has_data(arguments, err) ||
        !put_text(body, "project", arguments->values[OPTION_PROJECT], err))
        return false;
    SCOPED(json_release) json_t *answer = ask(arguments, ADMIN_PATH "/regroup", body, err);
    if (answer && !print_as_json(arguments, answer))
        printf("Runs read again: %" PRId64 ". Reports that now have other sites: %" PRId64 ".\n",
               json_get_int(answer, "runs"), json_get_int(answer, "reports"));
    return answer;
}
