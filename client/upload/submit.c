#include "client/upload/submit.h"

#include "client/state.h"
#include "client/terminal/dump_view.h"
#include "client/terminal/run_view.h"
#include "client/upload/conversation.h"
#include "client/upload/envelope.h"
#include "client/upload/exports.h"
#include "client/upload/offline_check.h"
#include "client/upload/outbox.h"
#include "common/file.h"

struct stored_run {
    int status; // By the verdict alone.
    struct str result_path;
};

static bool is_captured(const struct run *run) {
    return json_get_bool(run->envelope, "captured");
}

// The rows of the table of statuses that need no server, or STATUS_OK.
static int status_before_verdict(const struct run *run) {
    int64_t exit_status = json_get_int(run->envelope, "exit_status");
    if (exit_status != 0)
        return exit_status > 0 && exit_status <= UINT8_MAX ? (int)exit_status : STATUS_FAILED;
    return json_array_size(json_object_get(run->envelope, "problems")) > 0 ? STATUS_INCONCLUSIVE
                                                                           : STATUS_OK;
}

static bool verdict_status(struct str verdict, int *status, struct error *err) {
    *status = str_equal(verdict, STR("pass"))           ? STATUS_OK
              : str_equal(verdict, STR("fail"))         ? STATUS_RACES
              : str_equal(verdict, STR("inconclusive")) ? STATUS_INCONCLUSIVE
                                                        : STATUS_NO_VERDICT;
    return *status != STATUS_NO_VERDICT || error_set(err, ERR_SYSTEM, "the server gave no verdict");
}

static bool send_run(struct session *session, struct run *run, struct stored_run *stored,
                     struct error *err) {
    if (is_captured(run) && !run->is_kept && run->logs.count > 0 &&
        !outbox_record(session, run, err))
        session_warn(session, "%s", err->text);
    SCOPED(json_release)
    json_t *answer = conversation_hold(session, run, (struct last_request){.route = "finish"}, err);
    if (!answer || !verdict_status(json_get_str(answer, "verdict"), &stored->status, err))
        return false;
    stored->result_path = arena_format(&session->arena, "%s/result", run->upload_path.ptr);
    state_write(session, STATE_LAST_RUN, json_get_str(answer, "run"));
    return true;
}

static void remove_folder(struct session *session, struct str folder) {
    struct error err;
    if (!folder_remove(folder.ptr, &err))
        session_warn(session, "%s", err.text);
}

static void keep(struct session *session, struct run *run) {
    struct terminal *log = &session->log;
    struct error err;
    if (run->is_kept || outbox_keep(session, run, &err)) {
        terminal_note(log, STYLE_ACCENT, "help", STR("the run is kept; to upload it later:"));
        terminal_print(log, STYLE_STRONG, "  %s\n", outbox_command(session, run->folder).ptr);
    } else {
        session_warn(session,
                     "the run could not be kept whole: %s\nwhat there is of it stays in %s",
                     err.text, run->folder.ptr);
    }
}

// Says why not. The server would have, and the table of statuses puts this before its absence.
static bool may_prove_something(struct session *session, const struct run *run) {
    bool has_text = json_get_bool(run->envelope, "allow_empty");
    VEC_EACH (log, &run->logs) {
        SCOPED(arena_release) struct arena scratch = {0};
        struct offline_check check = offline_check_log(&scratch, log->path.ptr);
        has_text |= check.may_hold_reports;
        if (check.fatal_line.len == 0)
            continue;
        terminal_note(
            &session->log, STYLE_BAD, "error",
            arena_format(&scratch, "%.*s: %s: %s%s%s", STR_ARG(log->name),
                         check.cause->is_crash ? "the program crashed" : "ThreadSanitizer gave up",
                         check.fatal_line.ptr, *check.cause->cure ? "\n" : "", check.cause->cure));
        return false;
    }
    if (!has_text)
        terminal_note(
            &session->log, STYLE_BAD, "error",
            STR("the upload holds no ThreadSanitizer text; --allow-empty lets that pass"));
    return has_text;
}

static int handle_failure(struct session *session, struct run *run, const struct error *err) {
    dump_view_print(&session->log, json_object_get(run->envelope, "dumps"));
    size_t i;
    const json_t *problem;
    json_array_foreach (json_object_get(run->envelope, "problems"), i, problem)
        terminal_note(&session->log, STYLE_BAD, "error", json_str(problem));

    int status = status_before_verdict(run);
    bool is_unreadable = err->kind == ERR_INVALID || err->kind == ERR_TOO_LARGE;
    if (is_unreadable) {
        status = STATUS_USAGE;
    } else if (status == STATUS_OK) {
        status = is_captured(run) || may_prove_something(session, run) ? STATUS_NO_VERDICT
                                                                       : STATUS_INCONCLUSIVE;
    }
    session_fail(session, status, err);
    // Sending such a log again would not help, and its owner still has it.
    if (is_unreadable && !is_captured(run) && !run->is_kept)
        remove_folder(session, run->folder);
    else
        keep(session, run);
    return status;
}

static int show_summary(struct session *session, const struct stored_run *stored,
                        struct outcome *outcome) {
    struct error err;
    struct str path = arena_format(&session->arena, "%s?format=summary", stored->result_path.ptr);
    SCOPED(json_release) json_t *summary = api_json(session->api, "GET", path.ptr, NULL, &err);
    if (!summary) {
        error_prefix(&err, "the run is stored, but its result could not be fetched");
        return session_fail(session, STATUS_NO_VERDICT, &err);
    }
    run_view_print(session, summary);
    size_t i;
    const json_t *name;
    json_array_foreach (json_object_get(summary, "failed_programs"), i, name)
        VEC_PUSH(&session->arena, &outcome->failed_programs,
                 arena_copy(&session->arena, json_str(name)));
    return STATUS_OK;
}

struct outcome run_submit(struct session *session, struct run *run) {
    struct stored_run stored;
    struct error err;
    struct outcome outcome = {0};
    if (!run->is_kept)
        envelope_of_run(session, run);
    if (!send_run(session, run, &stored, &err)) {
        outcome.status = handle_failure(session, run, &err);
        exports_remove(session);
        return outcome;
    }
    int shown = show_summary(session, &stored, &outcome);
    outcome.has_verdict = shown == STATUS_OK;
    if (shown == STATUS_OK)
        shown = exports_write(session, stored.result_path, run->folder);
    else
        exports_remove(session);
    remove_folder(session, run->folder);
    if (!run->is_kept)
        outbox_mention(session);

    int before = status_before_verdict(run);
    int judged = before ? before : stored.status;
    outcome.status = shown == STATUS_USAGE || judged == STATUS_OK ? shown : judged;
    return outcome;
}
