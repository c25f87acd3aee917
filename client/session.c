#include "client/session.h"

#include "client/terminal/json_output.h"
#include "common/url.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void default_to_variable(struct str *option, const char *name) {
    if (option->len == 0)
        *option = str_from(getenv(name));
}

static struct str take_token(struct arena *arena) {
    char *value = getenv("RACEBOOK_TOKEN");
    struct str token = arena_copy(arena, str_trim(str_from(value)));
    // Unsetting alone would leave it in /proc/PID/environ, which the tests can read.
    if (value)
        memset(value, 0, strlen(value));
    unsetenv("RACEBOOK_TOKEN");
    return token;
}

bool session_open(struct session *session, struct error *err) {
    struct options *options = &session->options;
    struct str token = take_token(&session->arena);
    default_to_variable(&options->server, "RACEBOOK_URL");
    default_to_variable(&options->data, "RACEBOOK_DATA");
    default_to_variable(&options->ca_file, "RACEBOOK_CA_FILE");
    if (options->server.len > 0 && !url_read(options->server, &(struct url){0}))
        return error_set(err, ERR_INVALID,
                         "the server's address (--server or RACEBOOK_URL) must start with http:// "
                         "or https://, and name a host");
    if (!context_read(&session->arena, options, environ, &session->context, err))
        return false;
    session->api = api_create(options, &session->context, token, &session->log);
    return true;
}

void session_release(struct session *session) {
    api_release(&session->api);
    arena_release(&session->arena);
}

bool session_has_data(struct session *session, struct error *err) {
    struct str database =
        arena_format(&session->arena, "%s/racebook.db", session->context.data.ptr);
    if (session->options.server.len > 0 || access(database.ptr, F_OK) == 0 || errno != ENOENT)
        return true;
    return error_set(err, ERR_NOT_FOUND,
                     "%s holds no run yet; start with `racebook run -- COMMAND`",
                     session->context.data.ptr);
}

void session_print_json(struct session *session, const json_t *document) {
    if (session->has_printed_json)
        return;
    SCOPED(buffer_release) struct buffer text = {0};
    json_write(&text, document);
    json_output_add(&(struct json_output){.stream = stdout}, buffer_str(&text));
    putchar('\n');
    session->has_printed_json = true;
}

void session_warn(struct session *session, const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    text = allocated(vasprintf(&text, format, arguments) < 0 ? NULL : text);
    va_end(arguments);
    terminal_note(&session->log, STYLE_WARNING, "warning", str_from(text));
    free(text);
}

void session_print_warnings(struct session *session, const json_t *document) {
    size_t i;
    const json_t *warning;
    json_array_foreach (json_object_get(document, "warnings"), i, warning)
        terminal_note(&session->log, STYLE_WARNING, "warning", json_str(warning));
}

int session_fail(struct session *session, int status, const struct error *err) {
    terminal_note(&session->log, STYLE_BAD, "error", str_from(err->text));
    if (!session->options.json)
        return status;
    const char *code = status == STATUS_USAGE          ? "invalid"
                       : status == STATUS_NO_VERDICT   ? "unavailable"
                       : status == STATUS_INCONCLUSIVE ? "inconclusive"
                                                       : "failed";
    if (err->kind == ERR_UNAUTHORIZED || err->kind == ERR_FORBIDDEN || err->kind == ERR_NOT_FOUND)
        code = err->kind == ERR_NOT_FOUND   ? "not_found"
               : err->kind == ERR_FORBIDDEN ? "forbidden"
                                            : "unauthorized";
    SCOPED(json_release)
    json_t *document = json_pack("{s:{s:s,s:o}}", "error", "code", code, "message",
                                 json_text(str_from(err->text)));
    session_print_json(session, document);
    return status;
}

int session_fail_call(struct session *session, const struct error *err) {
    bool is_usage = err->kind == ERR_INVALID || err->kind == ERR_NOT_FOUND ||
                    err->kind == ERR_CONFLICT || err->kind == ERR_TOO_LARGE;
    return session_fail(session, is_usage ? STATUS_USAGE : STATUS_NO_VERDICT, err);
}
