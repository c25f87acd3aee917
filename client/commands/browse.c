// racebook list and suppressions, which only read.
#include "client/commands/commands.h"
#include "client/terminal/race_view.h"
#include "client/terminal/words.h"

static bool list_fetch(struct session *session, struct race_list *list, struct error *err) {
    const struct options *options = &session->options;
    SCOPED(buffer_release) struct buffer path = {0};
    buffer_add(&path, STR("races"));
    api_path_add_query(&path, "q", options->operands.count ? options->operands.items[0] : STR(""));
    api_path_add_query(&path, "state", options->state);
    api_path_add_query(&path, "kind", options->kind);
    api_path_add_query(&path, "branch", options->branch);
    api_path_add_query(&path, "suite", options->suite);
    api_path_add_query(&path, "sort", options->sort);
    api_path_add_query(&path, "limit", options->limit);
    api_path_add_query(&path, "cursor", options->cursor);
    struct api_call call = {.method = "GET", .path = path.ptr};
    return session_has_data(session, err) && race_list_fetch(session, &call, list, err);
}

int command_list(struct session *session) {
    struct error err;
    SCOPED(race_list_release) struct race_list list = {0};
    if (!list_fetch(session, &list, &err)) {
        if (err.kind != ERR_NOT_FOUND)
            return session_fail_call(session, &err);
        terminal_note(&session->log, STYLE_ACCENT, "note", str_from(err.text));
        list.document = json_pack("{s:[],s:n}", "races", "next");
    }
    if (session->options.json)
        race_list_print_json(session, &list);
    else if (list.count == 0)
        terminal_print(&session->out, STYLE_PLAIN, "no races\n");
    else
        race_view_print_table(&session->out, &list);
    if (!session->options.json && *field(list.document, "next"))
        terminal_print(&session->log, STYLE_FAINT, "there are more: add --cursor %s\n",
                       field(list.document, "next"));
    return STATUS_OK;
}

int command_suppressions(struct session *session) {
    struct error err;
    SCOPED(json_release)
    json_t *answer = session_has_data(session, &err)
                         ? api_json(session->api, "GET", "suppressions", NULL, &err)
                         : NULL;
    if (!answer)
        return session_fail_call(session, &err);
    if (session->options.json)
        session_print_json(session, answer);
    else
        for (struct str rest = json_get_str(answer, "text"), line; str_next(&rest, '\n', &line);)
            terminal_print(&session->out, STYLE_PLAIN, "%.*s\n", STR_ARG(line));
    session_print_warnings(session, answer);
    return STATUS_OK;
}
