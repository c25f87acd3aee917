// Uploading executables, libraries and debug files, and saying which sources are theirs.

#include "common/json_fields.h"
#include "common/limits.h"
#include "server/http/route.h"
#include "server/ingest/binary_upload.h"
#include "server/ingest/build_sources.h"
#include "server/upload/pool.h"

static bool write_binary(void *upload, struct str bytes, struct error *err) {
    return binary_upload_write(upload, bytes, err);
}

static void close_binary(void *upload) {
    binary_upload_close(upload);
}

static bool binary_begin(struct request *request, struct error *err) {
    struct binary_upload *upload =
        binary_upload_begin(request->engine, request->arena, request_path(request, "build_id"),
                            request_query(request, "name"), err);
    request->sink = (struct sink){upload, write_binary, close_binary};
    return upload != NULL;
}

static bool binary_put(struct request *request, struct error *err) {
    struct binary_outcome outcome;
    if (!binary_upload_finish(request->sink.state, request->project_name, &outcome, err))
        return false;
    return reply_json(request, JSON_OBJECT_OF({"build_id", json_text(outcome.build_id)},
                                              {"runs_updated", json_integer(outcome.runs_updated)},
                                              {"warnings", json_texts(outcome.warnings)}));
}

enum { FILE_LIST_MAX_BYTES = 16 << 20, PARSED_PER_LISTED_BYTE = 3 };

struct file_list {
    struct buffer text;
    struct claim claim;
};

static bool write_file_list(void *state, struct str bytes, struct error *err) {
    struct file_list *list = state;
    buffer_add(&list->text, bytes);
    return claim_resize(&list->claim, list->text.capacity + PARSED_PER_LISTED_BYTE * list->text.len,
                        err);
}

static void release_file_list(void *state) {
    struct file_list *list = state;
    buffer_release(&list->text);
    claim_release(&list->claim);
}

static bool sources_begin(struct request *request, UNUSED struct error *err) {
    struct file_list *list = ARENA_NEW(request->arena, struct file_list, 1);
    list->claim.pool = request->engine->pool;
    request->sink = (struct sink){list, write_file_list, release_file_list};
    return true;
}

static bool sources_put(struct request *request, struct error *err) {
    const struct file_list *list = request->sink.state;
    struct build_sources sources;
    if (!build_sources_tie(request->engine, request->arena, request->project,
                           request_path(request, "build_id"), buffer_str(&list->text), &sources,
                           err))
        return false;
    json_t *missing = json_array();
    VEC_EACH (source, &sources.missing.sources)
        json_array_append_new(missing, JSON_OBJECT_OF({"path", json_text(source->path)},
                                                      {"hash", json_text(source->hash)}));
    return reply_json(request,
                      JSON_OBJECT_OF({"source_count", json_integer((json_int_t)sources.count)},
                                     {"missing", JSON_OBJECT_OF({"sources", missing})}));
}

const struct route binary_routes[] = {
    {"PUT", PROJECT_PATH "/binaries/{build_id}", SCOPE_UPLOAD, BINARY_MAX_BYTES,
     .handle = binary_put, .begin = binary_begin},
    {"PUT", PROJECT_PATH "/binaries/{build_id}/sources", SCOPE_UPLOAD, FILE_LIST_MAX_BYTES,
     .handle = sources_put, .begin = sources_begin},
    {0},
};
