#include "client/upload/build_sources.h"

#include "client/upload/conversation.h"
#include "common/tree_text.h"

static void list_tracked(const struct snapshot *snapshot, struct buffer *list) {
    struct tree_line file;
    for (struct str rest = snapshot->tree, line; str_next(&rest, '\n', &line);)
        if (str_eat(&line, STR("file ")) && tree_line_read(line, &file) &&
            !map_get(&snapshot->untracked, file.path))
            buffer_format(list, "file %.*s\n", STR_ARG(line));
}

bool build_sources_send(struct session *session, const struct snapshot *snapshot,
                        struct str build_id, int64_t *count, struct error *err) {
    SCOPED(buffer_release) struct buffer list = {0};
    list_tracked(snapshot, &list);
    struct api_call call = {
        .method = "PUT",
        .path = arena_format(&session->arena, "binaries/%.*s/sources", STR_ARG(build_id)).ptr,
        .pieces = &(struct http_piece){.bytes = buffer_str(&list)},
        .piece_count = 1,
        .is_repeatable = true,
        .is_slow = true,
    };
    SCOPED(json_release) json_t *answer = api_send(session->api, &call, err);
    *count = json_get_int(answer, "source_count");
    const struct run checkout = {.snapshot = snapshot, .tree = snapshot->tree};
    return (answer && conversation_send_missing(session, &checkout,
                                                json_object_get(answer, "missing"), err)) ||
           error_wrap(err, "sending the binary's sources");
}
