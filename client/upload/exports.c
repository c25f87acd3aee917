#include "client/upload/exports.h"

#include "client/capture/paths.h"
#include "client/stream.h"
#include "client/terminal/json_output.h"
#include "common/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ANNOTATIONS_MAX_BYTES = 1 << 20 };

struct exporter {
    struct session *session;
    struct str result_path;
    struct stream spool;
    int status;
};

// The options that name a file are called after the server's formats.
static struct str export_path(const struct session *session, const struct option_spec *spec) {
    const void *field = (const char *)&session->options + spec->offset;
    return spec->group == OPTIONS_EXPORT ? *(const struct str *)field : STR("");
}

static bool is_writable(struct arena *arena, struct str path) {
    struct stat status;
    if (stat(path.ptr, &status) == 0) {
        errno = EISDIR;
        return !S_ISDIR(status.st_mode) && access(path.ptr, W_OK) == 0;
    }
    return access(path_folder(arena, path), W_OK) == 0;
}

bool exports_check(struct session *session, struct error *err) {
    for (const struct option_spec *spec = option_specs; spec->name; spec++) {
        struct str path = export_path(session, spec);
        if (path.len > 0 && !is_writable(&session->arena, path))
            return error_errno(err, "--%s: writing %s", spec->name, path.ptr);
    }
    return true;
}

static void remove_result(const char *path) {
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISREG(status.st_mode))
        unlink(path);
}

void exports_remove(const struct session *session) {
    for (const struct option_spec *spec = option_specs; spec->name; spec++) {
        struct str path = export_path(session, spec);
        if (path.len > 0)
            remove_result(path.ptr);
    }
}

static bool fetch(struct exporter *exporter, const char *format, struct error *err) {
    struct session *session = exporter->session;
    struct str path =
        arena_format(&session->arena, "%s?format=%s", exporter->result_path.ptr, format);
    struct api_call call = {.method = "GET", .path = path.ptr, .is_slow = true};
    if (!api_download(session->api, &call, exporter->spool.fd, err))
        return error_wrap(err, "fetching the run as %s", format);
    return lseek(exporter->spool.fd, 0, SEEK_SET) == 0 || error_errno(err, "reading the run");
}

static void fail(struct exporter *exporter, int status, const struct error *err) {
    session_fail(exporter->session, status, err);
    if (exporter->status == STATUS_OK)
        exporter->status = status;
}

static bool print_json(struct exporter *exporter, struct error *err) {
    struct str piece = {0};
    if (!fetch(exporter, "json", err))
        return false;
    if (!stream_next(&exporter->spool, &piece, err) || !str_starts(piece, STR("{")))
        return error_set(err, ERR_SYSTEM, "the server's answer is not a run in JSON");
    struct json_output output = {.stream = stdout};
    exporter->session->has_printed_json = true;
    do
        json_output_add(&output, piece);
    while (stream_next(&exporter->spool, &piece, err));
    putchar('\n');
    return !exporter->spool.has_failed;
}

static void write_file(struct exporter *exporter, const char *format, const char *path) {
    struct error err;
    bool is_fetched = fetch(exporter, format, &err);
    if (is_fetched && stream_save(&exporter->spool, path, O_TRUNC, UINT64_MAX, &err))
        return;
    fail(exporter, is_fetched ? STATUS_USAGE : STATUS_NO_VERDICT, &err);
    remove_result(path);
}

// Of all workflow commands, a server can have only these three printed.
static void print_annotation(struct terminal *out, struct str line) {
    static const char *const commands[] = {"error", "warning", "notice"};
    for (size_t i = 0; i < COUNT(commands); i++) {
        struct str rest = line;
        if (!str_eat(&rest, STR("::")) || !str_eat(&rest, str_from(commands[i])) ||
            !(str_starts(rest, STR(" ")) || str_starts(rest, STR("::"))))
            continue;
        fputs("::", out->stream);
        terminal_print(out, STYLE_PLAIN, "%s%.*s\n", commands[i], STR_ARG(rest));
    }
}

static bool report_to_github(struct exporter *exporter, struct error *err) {
    if (!fetch(exporter, "annotations", err))
        return false;
    SCOPED(buffer_release) struct buffer text = {0};
    for (struct str piece;
         text.len < ANNOTATIONS_MAX_BYTES && stream_next(&exporter->spool, &piece, err);)
        buffer_add(&text, piece);
    for (struct str rest = buffer_str(&text), line; str_next(&rest, '\n', &line);)
        print_annotation(&exporter->session->out, line);

    struct str summary = str_from(getenv("GITHUB_STEP_SUMMARY"));
    return summary.len == 0 ||
           (fetch(exporter, "markdown", err) &&
            stream_save(&exporter->spool, summary.ptr, O_APPEND, UINT64_MAX, err));
}

int exports_write(struct session *session, struct str result_path, struct str folder) {
    struct error err;
    SCOPED(fd_release) int fd = spool_create(folder.ptr, &err);
    if (fd < 0)
        return session_fail(session, STATUS_NO_VERDICT, &err);
    struct exporter exporter = {session, result_path, {.fd = fd, .name = "the run"}, STATUS_OK};
    if (session->options.json && !print_json(&exporter, &err))
        fail(&exporter, STATUS_NO_VERDICT, &err);
    for (const struct option_spec *spec = option_specs; spec->name; spec++)
        if (export_path(session, spec).len > 0)
            write_file(&exporter, spec->name, export_path(session, spec).ptr);
    // Nobody asked for these, so they cannot change the status.
    if (str_equal(str_from(getenv("GITHUB_ACTIONS")), STR("true")) &&
        !report_to_github(&exporter, &err))
        session_warn(session, "%s", err.text);
    return exporter.status;
}
