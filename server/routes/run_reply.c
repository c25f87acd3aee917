#include "server/routes/run_reply.h"

#include "common/file.h"
#include "common/http_client.h"
#include "server/browse/runs.h"
#include "server/database/scratch.h"
#include "server/documents/run.h"
#include "server/export/export.h"
#include "server/export/html.h"
#include "server/routes/reading.h"

#include <unistd.h>

enum {
    IN_MEMORY_MAX_BYTES = 1 << 20,
    HTML_MAX_RACES = 100,
};

enum format {
    FORMAT_JSON,
    FORMAT_SUMMARY,
    FORMAT_HTML,
    FORMAT_SARIF,
    FORMAT_JUNIT,
    FORMAT_CODEQUALITY,
    FORMAT_MARKDOWN,
    FORMAT_ANNOTATIONS,
};

static const char *const format_names[] = {
    "json", "summary", "html", "sarif", "junit", "codequality", "markdown", "annotations", NULL,
};

static const struct {
    const char *type;
    void (*write)(struct buffer *out, const struct export_run *run);
} exports[] = {
    [FORMAT_SARIF] = {"application/sarif+json", export_sarif},
    [FORMAT_JUNIT] = {"application/xml", export_junit},
    [FORMAT_CODEQUALITY] = {JSON_TYPE, export_codequality},
    [FORMAT_MARKDOWN] = {"text/markdown; charset=utf-8", export_markdown},
    [FORMAT_ANNOTATIONS] = {"text/plain; charset=utf-8", export_annotations},
};

bool run_format_check(const struct request *request, struct error *err) {
    size_t format = 0;
    return request_choice(request, "format", format_names, &format, err);
}

static bool spill(struct request *request, int *fd, struct buffer *text, struct error *err) {
    bool written = scratch_append(store_folder(request->engine->store), fd, buffer_str(text), err);
    buffer_resize(text, 0);
    return written;
}

// A long one goes through a file, so that neither memory nor a transaction waits for the client.
static bool reply_whole(struct request *request, struct db *db, struct run_reader *reader,
                        struct error *err) {
    SCOPED(buffer_release) struct buffer text = {0};
    SCOPED(fd_release) int fd = -1;
    while (run_write_next(reader, &text)) {
        if (text.len > IN_MEMORY_MAX_BYTES && !spill(request, &fd, &text, err))
            return false;
    }
    if (!db_check(db, err))
        return false;
    if (fd < 0)
        return reply_buffer(request, JSON_TYPE, &text);
    if (!spill(request, &fd, &text, err))
        return false;
    int file = fd;
    fd = -1;
    return reply_file(request, JSON_TYPE, file, (uint64_t)lseek(file, 0, SEEK_CUR));
}

static void write_html(struct buffer *out, struct arena *arena, struct view *view,
                       struct run_reader *reader, int64_t run) {
    SCOPED(json_release) json_t *documents = json_object();
    json_t *summary = run_summary_document(reader);
    struct str id = json_get_str(summary, "id");
    json_object_set_new(documents, arena_format(arena, "runs/%.*s", STR_ARG(id)).ptr, summary);
    for (size_t i = 0; i < run_race_count(reader) && i < HTML_MAX_RACES; i++) {
        json_t *race = race_details_document(view, run_race_row(reader, i), 0, run);
        struct str path = arena_format(arena, "races/%.*s", STR_ARG(json_get_str(race, "id")));
        json_object_set_new(documents, path.ptr, race);
    }
    SCOPED(buffer_release) struct buffer route = {0};
    buffer_add(&route, STR("/projects/"));
    url_add_encoded(&route, json_get_str(summary, "project"));
    buffer_format(&route, "/runs/%.*s", STR_ARG(id));
    export_html(out, documents, buffer_str(&route));
}

static json_t *race_for_export(void *reader, size_t index, bool with_report) {
    return run_race_document(reader, index, with_report ? REPORT_BRIEF : REPORT_NONE);
}

bool reply_run(struct request *request, int64_t run, struct error *err) {
    size_t format = 0;
    if (!request_choice(request, "format", format_names, &format, err))
        return false;
    SCOPED(store_return) struct db *db = store_read(request->engine->store);
    SCOPED(arena_release) struct arena arena = {0};
    int64_t project = browse_run(db, &arena, run).project;
    if (project == 0)
        return db_check(db, err) && error_set(err, ERR_NOT_FOUND, "the run is no longer stored");
    struct view *view = view_create(&arena, db, project, request->base_url);
    struct run_reader *reader = run_reader_create(view, run);
    if (format == FORMAT_JSON)
        return reply_whole(request, db, reader, err);

    SCOPED(buffer_release) struct buffer text = {0};
    const char *type = JSON_TYPE;
    if (format == FORMAT_SUMMARY) {
        SCOPED(json_release) json_t *summary = run_summary_document(reader);
        json_write(&text, summary);
    } else if (format == FORMAT_HTML) {
        type = "text/html; charset=utf-8";
        write_html(&text, &arena, view, reader, run);
    } else {
        SCOPED(json_release) json_t *head = run_head_document(reader);
        type = exports[format].type;
        exports[format].write(&text, &(struct export_run){head, race_for_export, reader});
    }
    if (!db_check(db, err) || !reply_buffer(request, type, &text))
        return false;
    if (format == FORMAT_HTML)
        reply_header(request, "Content-Disposition", "attachment; filename=\"racebook.html\"");
    return true;
}
