// racebook accept and unaccept: in the server's data, and in the baseline file if there is one.
#include "client/commands/baseline_file.h"
#include "client/commands/commands.h"
#include "client/commands/decision.h"
#include "client/state.h"
#include "client/upload/outbox.h"
#include "client/upload/prepare.h"

static json_t *accept_body(struct session *session) {
    const struct options *options = &session->options;
    json_t *body = decision_body(session, "accept", &options->operands);
    if (options->operands.count == 0) {
        api_body_set(body, "run",
                     options->run.len ? options->run : state_read(session, STATE_LAST_RUN));
        api_body_set(body, "branch", session->context.branch);
    }
    return body;
}

int command_accept(struct session *session) {
    const struct options *options = &session->options;
    if (options->run.len > 0 && options->operands.count > 0)
        return decision_refuse(session, "name either races or, with --run, a run");
    if (options->run.len == 0 && options->operands.count == 0)
        outbox_mention(session);
    struct str path = baseline_path(session);
    if (path.len > 0)
        return baseline_file_decide(session, "accepted", path, accept_body(session));
    if (options->prune)
        return decision_refuse(session, "--prune needs a baseline file: name it with --baseline");
    return decision_send(session, "accepted", accept_body(session));
}

int command_unaccept(struct session *session) {
    return baseline_file_decide_if_any(
        session, "unaccepted", decision_body(session, "unaccept", &session->options.operands));
}
