// racebook upload: logs in files, folders and pipes, or runs that the outbox has kept.
#include "client/commands/commands.h"
#include "client/context/snapshot.h"
#include "client/stream.h"
#include "client/upload/exports.h"
#include "client/upload/outbox.h"
#include "client/upload/prepare.h"
#include "client/upload/submit.h"
#include "common/file.h"
#include "common/limits.h"

#include <dirent.h>
#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct log_finder {
    struct session *session;
    struct run *run;
    struct map seen; // Device and inode: a file that is named twice counts once.
};

static void add_log(struct log_finder *finder, struct str path, struct str name) {
    VEC_PUSH(&finder->session->arena, &finder->run->logs,
             (struct run_log){path, name, NO_PROGRAM, 1});
}

// A pipe can be read only once, and its size must be known before it is sent.
static bool add_pipe(struct log_finder *finder, int fd, struct str name, struct error *err) {
    struct run *run = finder->run;
    struct str path =
        arena_format(&finder->session->arena, "%s/piped-%zu", run->folder.ptr, run->logs.count);
    add_log(finder, path, name);
    return stream_save(&(struct stream){.fd = fd, .name = name.ptr}, path.ptr, O_EXCL,
                       LOG_MAX_BYTES, err);
}

static bool add_file(struct log_finder *finder, struct str path, bool is_named, struct error *err) {
    SCOPED(fd_release) int fd = open(path.ptr, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return error_errno(err, "opening %s", path.ptr);
    if (!S_ISREG(status.st_mode))
        return add_pipe(finder, fd, path, err);
    char start[SELFMAG];
    if (read(fd, start, SELFMAG) == SELFMAG && memcmp(start, ELFMAG, SELFMAG) == 0)
        return !is_named || error_set(err, ERR_INVALID,
                                      "%s is a binary, not a log; name it with --binary", path.ptr);
    uint64_t identity[] = {status.st_dev, status.st_ino};
    if (map_add(&finder->session->arena, &finder->seen, MAP_KEY(identity)))
        add_log(finder, path, path);
    return true;
}

static int may_hold_logs(const struct dirent *entry) {
    static const char *const others[] = {".", "..", ".git", ".racebook"};
    for (size_t i = 0; i < COUNT(others); i++)
        if (strcmp(entry->d_name, others[i]) == 0)
            return false;
    return true;
}

static bool add_folder(struct log_finder *finder, struct str folder, struct error *err);

// A link to a file is followed. One to a folder is not, as it may lead in a circle.
static bool add_entry(struct log_finder *finder, struct str path, struct error *err) {
    struct stat status;
    if (lstat(path.ptr, &status) == 0 && S_ISDIR(status.st_mode))
        return add_folder(finder, path, err);
    if (stat(path.ptr, &status) != 0)
        return error_errno(err, "opening %s", path.ptr);
    if (S_ISDIR(status.st_mode))
        session_warn(finder->session,
                     "%s is a link to a folder, and is read only if it is named itself", path.ptr);
    return !S_ISREG(status.st_mode) || add_file(finder, path, false, err);
}

static bool add_folder(struct log_finder *finder, struct str folder, struct error *err) {
    // As plain logs it would lose its outcome, and a crashed run could pass.
    if (outbox_holds_run(folder))
        return error_set(err, ERR_INVALID, "%s is a kept run: upload it by itself", folder.ptr);
    struct dirent **entries;
    int count = scandir(folder.ptr, &entries, may_hold_logs, versionsort);
    if (count < 0)
        return error_errno(err, "opening the folder %s", folder.ptr);
    str_eat_end(&folder, STR("/"));
    bool ok = true;
    for (int i = 0; i < count; i++) {
        ok = ok && add_entry(finder,
                             arena_format(&finder->session->arena, "%.*s/%s", STR_ARG(folder),
                                          entries[i]->d_name),
                             err);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

static bool add_operand(struct log_finder *finder, struct str operand, struct error *err) {
    if (str_equal(operand, STR("-")))
        return add_pipe(finder, STDIN_FILENO, STR("standard input"), err);
    struct stat status;
    if (stat(operand.ptr, &status) == 0 && S_ISDIR(status.st_mode))
        return add_folder(finder, operand, err);
    return add_file(finder, operand, true, err);
}

static int refuse(struct session *session, const struct error *err) {
    exports_remove(session);
    return session_fail(session, STATUS_USAGE, err);
}

static int upload_logs(struct session *session) {
    SCOPED(run_release) struct run run = {0};
    struct error err;
    if (!run_open(session, &run, &err))
        return refuse(session, &err);
    struct log_finder finder = {.session = session, .run = &run};
    VEC_EACH (operand, &session->options.operands) {
        if (!add_operand(&finder, *operand, &err)) {
            run_discard(&run);
            return refuse(session, &err);
        }
    }
    return run_submit(session, &run).status;
}

static int upload_kept_run(struct session *session, const struct snapshot *snapshot,
                           struct str folder) {
    SCOPED(run_release) struct run run = {0};
    struct str project;
    struct error err;
    if (!exports_check(session, &err) ||
        !outbox_load(&session->arena, folder, &run, &project, &err))
        return refuse(session, &err);
    if (session->options.project.len == 0)
        session->context.project = project;
    run.snapshot = snapshot;
    return run_submit(session, &run).status;
}

// The row of the table of statuses that a status is in, counted from its last.
static int precedence(int status) {
    static const int rows[] = {STATUS_OK, STATUS_RACES, STATUS_NO_VERDICT, STATUS_INCONCLUSIVE};
    for (int row = 0; row < (int)COUNT(rows); row++)
        if (rows[row] == status)
            return row;
    return (int)COUNT(rows) + (status == STATUS_USAGE);
}

static int upload_kept_runs(struct session *session, const str_vec *folders) {
    const struct snapshot *snapshot = snapshot_take(&session->arena, &session->context);
    int worst = STATUS_OK;
    VEC_EACH (folder, folders) {
        int status = upload_kept_run(session, snapshot, *folder);
        worst = precedence(status) > precedence(worst) ? status : worst;
    }
    return worst;
}

int command_upload(struct session *session) {
    const struct options *options = &session->options;
    str_vec kept = {0};
    bool has_logs = false, has_empty_outbox = false;
    VEC_EACH (operand, &options->operands) {
        str_vec found = outbox_find(&session->arena, *operand);
        VEC_EACH (folder, &found)
            VEC_PUSH(&session->arena, &kept, *folder);
        has_logs |= found.count == 0;
        // What else lies there is of runs that were killed or are under way.
        has_empty_outbox |= found.count == 0 && outbox_is_at(session, *operand);
    }
    if (kept.count == 0 && !has_empty_outbox)
        return upload_logs(session);

    const char *mistake = NULL;
    if (has_empty_outbox)
        mistake = "the outbox holds no kept run";
    else if (has_logs)
        mistake = "a kept run cannot be uploaded together with other logs";
    else if (options->json && kept.count > 1)
        mistake = "--json prints one run, so name one kept run";
    else if (options->suite.len || options->branch.len || options->commit.len ||
             options->base.len || options->baseline.len || options->binaries.count)
        mistake = "a kept run has its own suite, branch, commit, base, baseline file and binaries";
    if (!mistake)
        return upload_kept_runs(session, &kept);
    struct error err;
    error_fill(&err, ERR_INVALID, "%s", mistake);
    return refuse(session, &err);
}
