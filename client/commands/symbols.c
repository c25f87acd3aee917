// racebook symbols: binaries for reports that were uploaded without them.
#include "client/commands/commands.h"
#include "client/terminal/words.h"
#include "client/upload/binary.h"

int command_symbols(struct session *session) {
    binary_vec binaries = {0};
    struct error err;
    VEC_EACH (path, &session->options.operands) {
        struct binary binary;
        if (!binary_read(&session->arena, *path, &binary, &err))
            return session_fail(session, STATUS_USAGE, &err);
        VEC_PUSH(&session->arena, &binaries, binary);
    }
    SCOPED(json_release) json_t *document = json_pack("{s:[]}", "binaries");
    VEC_EACH (binary, &binaries) {
        json_t *answer = binary_send(session, binary, &err);
        if (!answer)
            return session_fail_call(session, &err);
        json_object_set_new(answer, "file", json_text(binary->file));
        json_array_append_new(json_object_get(document, "binaries"), answer);
        long long runs = number(answer, "runs_updated");
        terminal_print(&session->out, STYLE_GOOD, "stored");
        terminal_print(&session->out, STYLE_PLAIN, " %s, build id %s", binary->file.ptr,
                       binary->build_id.ptr);
        if (runs > 0)
            terminal_print(&session->out, STYLE_PLAIN, ": %lld run%s gained symbols", runs,
                           plural(runs));
        terminal_print(&session->out, STYLE_PLAIN, "\n");
        session_print_warnings(session, answer);
    }
    if (session->options.json)
        session_print_json(session, document);
    return STATUS_OK;
}
