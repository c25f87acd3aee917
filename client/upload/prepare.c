#include "client/upload/prepare.h"

#include "client/context/project.h"
#include "client/context/snapshot.h"
#include "client/upload/binary.h"
#include "client/upload/bundle.h"
#include "client/upload/exports.h"
#include "client/upload/outbox.h"
#include "client/upload/submit.h"
#include "common/file.h"
#include "common/limits.h"

#include <sys/stat.h>

struct str baseline_path(struct session *session) {
    if (session->options.baseline.len > 0)
        return session->options.baseline;
    struct str path =
        arena_format(&session->arena, "%s/racebook.baseline", session->context.home.ptr);
    struct stat status;
    return lstat(path.ptr, &status) == 0 ? path : STR("");
}

// Only a server can read the file. If none answers now, the upload itself will say so.
static bool baseline_check(struct session *session, const struct run *run, struct error *err) {
    SCOPED(run_release)
    struct run only_baseline = {.envelope = json_pack("{s:i}", "format", 1),
                                .baseline_name = run->baseline_name,
                                .baseline = run->baseline};
    SCOPED(json_release) json_t *answer = bundle_send(session, &only_baseline, err);
    return answer || (err->kind != ERR_INVALID && err->kind != ERR_TOO_LARGE);
}

static bool baseline_open(struct session *session, struct run *run, struct error *err) {
    struct str path = baseline_path(session);
    if (path.len == 0)
        return true;
    run->baseline_name = str_after_last(path, '/');
    if (!file_read(&session->arena, path.ptr, BASELINE_MAX_BYTES, &run->baseline.bytes, err))
        return error_wrap(err, "the baseline file");
    return !session->options.command || baseline_check(session, run, err);
}

bool run_open(struct session *session, struct run *run, struct error *err) {
    struct arena *arena = &session->arena;
    *run = (struct run){0};
    VEC_EACH (path, &session->options.binaries) {
        struct binary binary;
        if (!binary_read(arena, *path, &binary, err))
            return error_wrap(err, "--binary");
        VEC_PUSH(arena, &run->named_binaries, binary);
    }
    if (!exports_check(session, err) || !baseline_open(session, run, err) ||
        !outbox_create(session, &run->folder, err))
        return false;
    // Data that cannot be written is reported when the run is stored, and the logs are kept.
    struct error ignored;
    (void)!project_remember(&session->context, &ignored);
    run->snapshot = snapshot_take(arena, &session->context);
    return true;
}

void run_discard(const struct run *run) {
    struct error err;
    (void)!folder_remove(run->folder.ptr, &err);
}
