#include "client/commands/baseline_file.h"

#include "client/capture/paths.h"
#include "client/commands/decision.h"
#include "client/context/project.h"
#include "client/context/snapshot.h"
#include "client/state.h"
#include "client/terminal/words.h"
#include "client/upload/conversation.h"
#include "client/upload/envelope.h"
#include "client/upload/prepare.h"
#include "common/file.h"
#include "common/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define STATE_MIRRORED STR("mirrored baseline file")

// The first acceptance creates the file. Its text is sent from the disk, as the new one needs the
// memory.
static bool baseline_attach(struct session *session, struct str path, struct run *run,
                            struct error *err) {
    struct stat status;
    SCOPED(fd_release) int fd = open(path.ptr, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 && errno == ENOENT)
        return access(path_folder(&session->arena, path), F_OK) == 0 ||
               error_errno(err, "writing %s", path.ptr);
    if (fd < 0 || fstat(fd, &status) != 0)
        return error_errno(err, "opening %s", path.ptr);
    if (!S_ISREG(status.st_mode))
        return error_set(err, ERR_INVALID, "%s is not a regular file", path.ptr);
    if (status.st_size > BASELINE_MAX_BYTES)
        return error_set(err, ERR_TOO_LARGE, "%s is over the limit of %d MiB", path.ptr,
                         BASELINE_MAX_BYTES >> 20);
    run->baseline_name = str_after_last(path, '/');
    run->baseline = (struct http_piece){.path = path.ptr, .size = (uint64_t)status.st_size};
    return true;
}

static bool baseline_write(struct str path, struct str text, struct error *err) {
    if (text.len == 0)
        return error_set(err, ERR_SYSTEM, "the server gave no baseline file");
    char real[PATH_MAX];
    struct stat status;
    bool exists = realpath(path.ptr, real) && stat(real, &status) == 0;
    return file_replace(exists ? real : path.ptr, text,
                        exists ? status.st_mode & ACCESSPERMS : 0666, err);
}

static void print_result(struct session *session, const char *done, struct str path,
                         const struct race_list *list) {
    json_t *answer = list->document;
    json_object_del(answer, "baseline");
    long long sites = number(answer, "site_count"), removed = number(answer, "removed");
    long long pruned = number(answer, "pruned");
    if (done && (list->count > 0 || removed + pruned == 0 || session->options.json))
        decision_print(session, done, list);
    else
        session_print_warnings(session, answer);
    terminal_print(&session->out, STYLE_GOOD, "wrote");
    terminal_print(&session->out, STYLE_PLAIN, " %s: %lld site%s, ", path.ptr, sites,
                   plural(sites));
    if (removed > 0)
        terminal_print(&session->out, STYLE_PLAIN, "%lld removed. Commit it.\n", removed);
    else
        terminal_print(&session->out, STYLE_PLAIN, "%lld added, %lld pruned. Commit it.\n",
                       number(answer, "added"), pruned);
}

int baseline_file_decide(struct session *session, const char *done, struct str path,
                         json_t *decision) {
    SCOPED(json_release) json_t *body = decision;
    const struct snapshot *snapshot = snapshot_take(&session->arena, &session->context);
    if (session->options.prune && (!snapshot->has_tree || session->options.no_source))
        return decision_refuse(
            session, "--prune needs a git checkout's sources to tell what has left the code");
    // The file is made for this checkout, which goes up as a run without logs.
    SCOPED(run_release) struct run run = {.snapshot = snapshot};
    envelope_of_checkout(session, &run);
    struct error err;
    if (!baseline_attach(session, path, &run, &err))
        return session_fail(session, STATUS_USAGE, &err);

    json_object_set_new(body, "prune", json_boolean(session->options.prune));
    SCOPED(race_list_release) struct race_list list = {0};
    struct last_request last = {"baseline", body, &list};
    SCOPED(json_release) json_t *answer = conversation_hold(session, &run, last, &err);
    if (!answer)
        return session_fail_call(session, &err);
    // A server that knows only one action here has accepted the races instead.
    if (!str_equal(json_get_str(body, "action"), STR("accept")) &&
        !json_object_get(answer, "removed"))
        return decision_refuse(session, "the server is too old to do that in the file");
    if (!baseline_write(path, json_get_str(answer, "baseline"), &err))
        return session_fail(session, STATUS_USAGE, &err);
    print_result(session, done, path, &list);
    race_list_release(&list);
    if (!baseline_file_mirror(session, &err))
        session_warn(session, "%s", err.text);
    return STATUS_OK;
}

int baseline_file_decide_if_any(struct session *session, const char *done, json_t *decision) {
    struct str path = baseline_path(session);
    if (path.len == 0)
        return decision_send(session, done, decision);
    if (access(path.ptr, F_OK) == 0)
        return baseline_file_decide(session, done, path, decision);
    struct error err;
    error_fill_errno(&err, "opening %s", path.ptr);
    json_decref(decision);
    return session_fail(session, STATUS_USAGE, &err);
}

// A shared server is left alone: one branch's file must not decide for all.
bool baseline_file_mirror(struct session *session, struct error *err) {
    struct str path = baseline_path(session);
    struct stat status;
    if (session->options.server.len > 0 || path.len == 0)
        return true;
    if (stat(path.ptr, &status) != 0)
        return error_errno(err, "opening %s", path.ptr);
    struct str version = arena_format(&session->arena, "%llu %lld %lld.%ld",
                                      (unsigned long long)status.st_ino, (long long)status.st_size,
                                      (long long)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    if (str_equal(version, state_read(session, STATE_MIRRORED)))
        return true;
    SCOPED(run_release)
    struct run run = {.snapshot = snapshot_take(&session->arena, &session->context)};
    envelope_of_checkout(session, &run);
    if (!baseline_attach(session, path, &run, err) || !project_remember(&session->context, err))
        return false;
    SCOPED(json_release)
    json_t *answer =
        conversation_hold(session, &run, (struct last_request){.route = "mirror"}, err);
    if (answer)
        state_write(session, STATE_MIRRORED, version);
    return answer;
}
