// Uploading executables, libraries and debug files.

#include "common/json_fields.h"
#include "common/limits.h"
#include "server/http/route.h"
#include "server/ingest/binary_upload.h"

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

const struct route binary_routes[] = {
    {"PUT", PROJECT_PATH "/binaries/{build_id}", SCOPE_UPLOAD, BINARY_MAX_BYTES,
     .handle = binary_put, .begin = binary_begin},
    {0},
};
