// racebook symbols: binaries for reports that were uploaded without them.
#include "client/commands/commands.h"
#include "client/terminal/words.h"
#include "client/upload/binary.h"
#include "client/upload/build_sources.h"

static bool send_sources(struct session *session, const struct snapshot *snapshot,
                         const struct binary *binary, json_t *answer, struct error *err) {
    int64_t count = 0;
    if (!build_sources_send(session, snapshot, binary->build_id, &count, err))
        return false;
    json_object_set_new(answer, "source_count", json_integer(count));
    if (count == 0)
        json_array_append_new(json_object_get(answer, "warnings"),
                              json_text(arena_format(
                                  &session->arena,
                                  "%s names no file that git tracks here. Run this in the checkout "
                                  "that it was built from, and give it with its debug information.",
                                  binary->file.ptr)));
    return true;
}

int command_symbols(struct session *session) {
    binary_vec binaries = {0};
    struct error err;
    VEC_EACH (path, &session->options.operands) {
        struct binary binary;
        if (!binary_read(&session->arena, *path, &binary, &err))
            return session_fail(session, STATUS_USAGE, &err);
        VEC_PUSH(&session->arena, &binaries, binary);
    }
    const struct snapshot *snapshot =
        session->options.sources ? snapshot_take(&session->arena, &session->context) : NULL;
    if (snapshot && !snapshot->has_tree) {
        error_fill(&err, ERR_INVALID, "--sources needs a git checkout whose files can be listed");
        return session_fail(session, STATUS_USAGE, &err);
    }
    SCOPED(json_release) json_t *document = json_pack("{s:[]}", "binaries");
    VEC_EACH (binary, &binaries) {
        json_t *answer = binary_send(session, binary, &err);
        if (!answer)
            return session_fail_call(session, &err);
        json_object_set_new(answer, "file", json_text(binary->file));
        json_array_append_new(json_object_get(document, "binaries"), answer);
        if (snapshot && !send_sources(session, snapshot, binary, answer, &err))
            return session_fail_call(session, &err);
        long long sources = number(answer, "source_count");
        long long runs = number(answer, "runs_updated");
        terminal_print(&session->out, STYLE_GOOD, "stored");
        terminal_print(&session->out, STYLE_PLAIN, " %s, build id %s", binary->file.ptr,
                       binary->build_id.ptr);
        if (sources > 0)
            terminal_print(&session->out, STYLE_PLAIN, ", with %lld source file%s", sources,
                           plural(sources));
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
