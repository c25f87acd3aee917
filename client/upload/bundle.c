#include "client/upload/bundle.h"

#include "common/json_fields.h"
#include "common/limits.h"

#include <sys/stat.h>

struct parts {
    // The envelope's. A run may have thousands of logs, so each is written at once.
    struct buffer *line;
    VEC(struct http_piece) pieces;
};

// Takes the reference to `part`, which gains its size.
static void add_part(struct arena *arena, struct parts *parts, json_t *part,
                     struct http_piece piece) {
    json_int_t size = (json_int_t)(piece.path ? piece.size : piece.bytes.len);
    if (parts->pieces.count > 1)
        buffer_add_char(parts->line, ',');
    json_write(parts->line, JSON_SET(part, {"size", json_integer(size)}));
    json_decref(part);
    VEC_PUSH(arena, &parts->pieces, piece);
}

static json_t *part_json(const char *type, struct str name) {
    return JSON_OBJECT_OF({"type", json_string(type)}, {"name", json_text(name)});
}

static bool add_logs(struct arena *arena, const struct run *run, struct parts *parts,
                     struct error *err) {
    uint64_t total_bytes = 0;
    VEC_EACH (log, &run->logs) {
        struct stat status;
        if (stat(log->path.ptr, &status) != 0) {
            error_fill_errno(err, "reading %s", log->path.ptr);
            err->kind = ERR_INVALID;
            return false;
        }
        struct http_piece piece = {.path = log->path.ptr, .size = (uint64_t)status.st_size};
        json_t *program = log->program == NO_PROGRAM ? json_null() : json_integer(log->program);
        add_part(arena, parts,
                 JSON_SET(part_json("log", log->name), {"round", json_integer(log->round)},
                          {"program", program}),
                 piece);
        total_bytes += piece.size;
    }
    return total_bytes <= LOG_MAX_BYTES ||
           error_set(err, ERR_TOO_LARGE, "the logs are over the limit of %d MiB a run",
                     (int)(LOG_MAX_BYTES >> 20));
}

json_t *bundle_send(struct session *session, const struct run *run, struct error *err) {
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(buffer_release) struct buffer line = {0};
    struct parts parts = {.line = &line};
    // A server that knows no parts must refuse their top, and not take it for a tree without files.
    SCOPED(json_release) json_t *envelope = allocated(json_copy(run->envelope));
    if (run->sent_tree.parts.entries.count > 0)
        JSON_SET(envelope, {"format", json_integer(2)});
    json_write_up_to_array(&line, envelope, "parts");
    VEC_PUSH(&arena, &parts.pieces, (struct http_piece){0}); // For that line.
    if (run->has_tree)
        add_part(&arena, &parts, part_json("tree", STR("tree")),
                 (struct http_piece){.bytes = run->sent_tree.top});
    if (run->baseline_name.len > 0)
        add_part(&arena, &parts, part_json("baseline", run->baseline_name), run->baseline);
    if (!add_logs(&arena, run, &parts, err))
        return NULL;
    buffer_add(&line, STR("]}\n"));
    parts.pieces.items[0].bytes = buffer_str(&line);
    struct api_call call = {
        .method = "POST",
        .path = "uploads",
        .pieces = parts.pieces.items,
        .piece_count = parts.pieces.count,
        .is_repeatable = true,
        .progress_label = "the logs",
    };
    return api_send(session->api, &call, err);
}
