// racebook web: keeps the local data's server alive, and listening on loopback.
#include "client/capture/paths.h"
#include "client/commands/commands.h"
#include "client/context/remote.h"
#include "common/data_folder.h"
#include "common/local_server.h"

#include <signal.h>

enum { CHECK_INTERVAL_S = 5 };

static json_t *listen_on(struct session *session, uint64_t port, struct error *err) {
    SCOPED(json_release)
    json_t *body = json_pack("{s:o}", "address", json_sprintf("127.0.0.1:%d", (int)port));
    struct api_call call = {
        .method = "POST", .path = "/api/v1/admin/listen", .body = body, .is_repeatable = true};
    return api_send(session->api, &call, err);
}

// Runs print addresses with the usual port, so another is only a last resort.
static json_t *listen_as_asked(struct session *session, struct error *err) {
    uint64_t port;
    if (session->options.port.len > 0) {
        if (str_to_u64(session->options.port, 10, &port) && port <= UINT16_MAX)
            return listen_on(session, port, err);
        error_fill(err, ERR_INVALID, "--port takes a number from 0 to %d", UINT16_MAX);
        return NULL;
    }
    if (!data_folder_create(session->context.data.ptr, err))
        return NULL;
    uint16_t usual =
        local_server_port(path_resolve(&session->arena, session->context.data.ptr).ptr);
    json_t *answer = listen_on(session, usual, err);
    if (!answer && (answer = listen_on(session, 0, err)))
        session_warn(session,
                     "port %d is taken, so the addresses that earlier runs printed will not work",
                     usual);
    return answer;
}

static void print_address(struct session *session, struct str url, bool has_project) {
    SCOPED(buffer_release) struct buffer page = {0};
    str_eat_end(&url, STR("/"));
    buffer_format(&page, "%.*s/#/projects/", STR_ARG(url));
    url_add_encoded(&page, session->context.project);
    buffer_add(&page, STR("/races"));
    if (session->options.json) {
        SCOPED(json_release) json_t *document = json_pack("{s:o}", "url", json_text(url));
        session_print_json(session, document);
        fflush(stdout);
    } else if (session->options.server.len == 0) {
        terminal_print(&session->out, STYLE_PLAIN, "listening on %.*s\n", STR_ARG(url));
    }
    if (has_project)
        terminal_print(&session->out, STYLE_STRONG, "%s\n", page.ptr);
}

int command_web(struct session *session) {
    if (session->options.server.len > 0) {
        print_address(session, url_without_credentials(&session->arena, session->options.server),
                      true);
        return STATUS_OK;
    }
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    struct error err;
    SCOPED(json_release) json_t *answer = listen_as_asked(session, &err);
    if (!answer)
        return session_fail_call(session, &err);
    SCOPED(json_release) json_t *project = api_json(session->api, "GET", "", NULL, &err);
    sigprocmask(SIG_BLOCK, &endings, NULL);
    print_address(session, json_get_str(answer, "url"), project != NULL);
    terminal_print(&session->log, STYLE_FAINT, "Ctrl-C stops it.\n");

    // Asking again brings back a server that has died, at the same address.
    uint64_t port = 0;
    str_to_u64(str_after_last(json_get_str(answer, "url"), ':'), 10, &port);
    while (sigtimedwait(&endings, NULL, &(struct timespec){.tv_sec = CHECK_INTERVAL_S}) < 0) {
        SCOPED(json_release) json_t *again = listen_on(session, port, &err);
        if (!again)
            return session_fail_call(session, &err);
    }
    return STATUS_OK;
}
