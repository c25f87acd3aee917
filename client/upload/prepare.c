#include "client/upload/prepare.h"

#include "client/context/project.h"
#include "client/upload/conversation.h"
#include "client/upload/exports.h"
#include "client/upload/outbox.h"
#include "client/upload/submit.h"
#include "common/file.h"
#include "common/limits.h"

// Only a server can read the file. If none answers now, the upload itself will say so.
static bool baseline_check(struct session *session, const struct submission *submission,
                           struct error *err) {
    SCOPED(bundle_release)
    struct bundle bundle = {
        .envelope = json_pack("{s:i}", "format", 1),
        .has_baseline = true,
        .baseline.bytes = submission->baseline,
        .baseline_name = submission->baseline_name,
    };
    SCOPED(json_release) json_t *answer = bundle_send(session, &bundle, err);
    return answer || (err->kind != ERR_INVALID && err->kind != ERR_TOO_LARGE);
}

static bool baseline_open(struct session *session, struct submission *submission,
                          struct error *err) {
    struct str path = baseline_path(session);
    if (path.len == 0)
        return true;
    submission->baseline_name = str_after_last(path, '/');
    if (!file_read(&session->arena, path.ptr, BASELINE_MAX_BYTES, &submission->baseline, err))
        return error_wrap(err, "the baseline file");
    return !session->options.command || baseline_check(session, submission, err);
}

bool submission_open(struct session *session, struct submission *submission, struct error *err) {
    struct arena *arena = &session->arena;
    *submission = (struct submission){0};
    VEC_EACH (path, &session->options.binaries) {
        struct binary binary;
        if (!binary_read(arena, *path, &binary, err))
            return error_wrap(err, "--binary");
        VEC_PUSH(arena, &submission->named_binaries, binary);
    }
    if (!exports_check(session, err) || !baseline_open(session, submission, err) ||
        !outbox_create(session, &submission->evidence.folder, err))
        return false;
    // Data that cannot be written is reported when the run is stored, and the logs are kept.
    struct error ignored;
    (void)!project_remember(&session->context, &ignored);
    submission->snapshot = snapshot_take(arena, &session->context);
    return true;
}

bool submission_preview(struct session *session, const struct submission *submission,
                        struct str race, struct preview *preview, struct error *err) {
    SCOPED(bundle_release) struct bundle bundle = bundle_of_run(session, submission);
    struct conversation conversation = {
        .bundle = &bundle, .snapshot = submission->snapshot, .ending = "preview"};
    SCOPED(json_release) json_t *answer = conversation_hold(session, &conversation, err);
    if (!answer)
        return false;
    if (!json_is_array(json_object_get(answer, "races")))
        return error_set(err, ERR_SYSTEM, "the server did not say which races showed");
    *preview = (struct preview){
        .site_count = json_get_int(answer, "site_count"),
        .report_count = json_get_int(answer, "report_count"),
    };
    size_t i;
    const json_t *text;
    json_array_foreach (json_object_get(answer, "races"), i, text)
        preview->has_race |= str_equal(json_str(text), race);
    json_array_foreach (json_object_get(answer, "problems"), i, text)
        VEC_PUSH(&session->arena, &preview->problems, arena_copy(&session->arena, json_str(text)));
    return true;
}

struct outcome submission_submit(struct session *session, const struct submission *submission) {
    SCOPED(bundle_release) struct bundle bundle = bundle_of_run(session, submission);
    return delivery_submit(session, &(struct delivery){&bundle, submission->snapshot,
                                                       submission->evidence.folder, false});
}

void submission_discard(const struct submission *submission) {
    struct error err;
    (void)!folder_remove(submission->evidence.folder.ptr, &err);
}
