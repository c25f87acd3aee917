#include "server/ingest/binary_upload.h"

#include "common/file.h"
#include "common/limits.h"
#include "server/database/scratch.h"
#include "server/ingest/dumps.h"
#include "server/ingest/regroup.h"
#include "server/store/binaries.h"
#include "server/store/projects.h"
#include "server/symbolize/symbolize.h"
#include "server/symbols/resolver.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

struct binary_upload {
    struct engine *engine;
    struct arena *arena;
    const char *path;
    int fd;
    struct binary binary;
};

struct binary_upload *binary_upload_begin(struct engine *engine, struct arena *arena,
                                          struct str build_id, struct str name, struct error *err) {
    if (build_id.len == 0 || build_id.len % 2 != 0 || build_id.len > BUILD_ID_MAX_LEN ||
        !str_is_hex(build_id)) {
        error_fill(err, ERR_INVALID, "a build id is an even number of lower-case hex digits");
        return NULL;
    }
    if (name.len > LABEL_MAX_BYTES || str_contains(name, STR("/"))) {
        error_fill(err, ERR_INVALID, "name must be a base name of at most %d bytes",
                   LABEL_MAX_BYTES);
        return NULL;
    }
    struct binary_upload *upload = ARENA_NEW(arena, struct binary_upload, 1);
    *upload = (struct binary_upload){
        .engine = engine,
        .arena = arena,
        .path = scratch_path(arena, store_folder(engine->store)),
        .binary = {.build_id = build_id, .name = name},
    };
    upload->fd = open(upload->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (upload->fd >= 0)
        return upload;
    error_fill_errno(err, "creating a file for the binary");
    return NULL;
}

bool binary_upload_write(struct binary_upload *upload, struct str bytes, struct error *err) {
    upload->binary.size += (int64_t)bytes.len;
    return fd_write(upload->fd, bytes, "the binary", err);
}

void binary_upload_close(struct binary_upload *upload) {
    if (!upload)
        return;
    fd_release(&upload->fd);
    unlink(upload->path);
}

static bool inspect(struct binary_upload *upload, struct error *err) {
    struct binary *binary = &upload->binary;
    struct binary_facts facts;
    if (!resolver_inspect(symbolizer_resolver(upload->engine->symbolizer), upload->arena,
                          upload->path, &facts, err))
        return false;
    if (facts.build_id.len == 0)
        return error_set(err, ERR_INVALID, "it has no build id; link it with -Wl,--build-id");
    if (!str_equal(facts.build_id, binary->build_id))
        return error_set(err, ERR_INVALID, "its build id is %.*s, not %.*s",
                         STR_ARG(facts.build_id), STR_ARG(binary->build_id));
    binary->has_code = facts.has_code;
    binary->detail = facts.detail;
    binary->problem = facts.problem;
    return true;
}

// A file that was given up tells nothing, whatever it holds.
static bool is_as_good(const struct binary *a, const struct binary *b) {
    if (b->has_code && !a->has_code)
        return false;
    if (a->failures >= BINARY_MAX_FAILURES || b->failures >= BINARY_MAX_FAILURES)
        return a->failures < BINARY_MAX_FAILURES;
    return a->detail > b->detail ||
           (a->detail == b->detail && (a->problem.len == 0 || b->problem.len > 0));
}

static bool move_in(const struct binary_upload *upload, const char *path, struct error *err) {
    const char *folder =
        arena_format(upload->arena, "%s/binaries", store_folder(upload->engine->store)).ptr;
    SCOPED(fd_release) int folder_fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return (folder_fd >= 0 && rename(upload->path, path) == 0 && fsync(folder_fd) == 0) ||
           error_errno(err, "storing the binary in %s", folder);
}

static bool keep(struct binary_upload *upload, struct str project_name, int64_t *project,
                 struct error *err) {
    struct store *store = upload->engine->store;
    struct arena *arena = upload->arena;
    const struct binary *binary = &upload->binary;
    SCOPED(store_return) struct db *db = store_write(store);
    *project = project_ensure(db, project_name);
    build_set_name(db, *project, binary->build_id, binary->name);
    build_mark_used(db, *project, binary->build_id);
    binary_vec stored = {0};
    binaries_of_build(db, arena, *project, binary->build_id, &stored);
    VEC_EACH (old, &stored)
        if (is_as_good(old, binary) && access(binary_path(arena, store, old->id), F_OK) == 0)
            return store_commit(db, err);
    VEC_EACH (old, &stored)
        if (is_as_good(binary, old))
            binary_delete(db, old->id);
    const char *path = binary_path(arena, store, binary_insert(db, *project, binary));
    if (!db_check(db, err))
        return false;
    // The file goes while the writer is held, as the next row would get the same number.
    if (!move_in(upload, path, err) || !store_commit(db, err)) {
        unlink(path);
        return false;
    }
    VEC_EACH (old, &stored)
        if (is_as_good(binary, old))
            unlink(binary_path(arena, store, old->id));
    return true;
}

// Also after a file that was not needed: it may be the retry of an upload that ended here.
static bool update_runs(const struct binary_upload *upload, int64_t project, int64_t *updated,
                        struct error *err) {
    struct store *store = upload->engine->store;
    awaiting_run_vec runs = {0};
    SCOPED(store_return) struct db *db = store_read(store);
    runs_awaiting(db, upload->arena, project, upload->binary.build_id, upload->binary.name, &runs);
    if (!db_check(db, err))
        return false;
    if (runs.count == 0)
        return true;
    store_return(&db);
    id_vec ids = {0};
    VEC_EACH (run, &runs)
        VEC_PUSH(upload->arena, &ids, run->id);
    if (!regroup(upload->engine, project, &ids, &(struct regroup_result){0}, err))
        return error_wrap(err, "the binary is stored, but earlier runs were not updated");
    db = store_read(store);
    VEC_EACH (run, &runs)
        *updated += run_gained_symbols(db, run, upload->binary.build_id);
    return db_check(db, err);
}

bool binary_upload_finish(struct binary_upload *upload, struct str project_name,
                          struct binary_outcome *outcome, struct error *err) {
    const struct binary *binary = &upload->binary;
    struct str label = binary->name.len > 0 ? binary->name : binary->build_id;
    int64_t project = 0;
    *outcome = (struct binary_outcome){.build_id = binary->build_id};
    if (!inspect(upload, err))
        return error_wrap(err, "the binary %.*s cannot be used", STR_ARG(label));
    if (fsync(upload->fd) != 0)
        return error_errno(err, "writing the binary");
    if (binary->problem.len > 0)
        VEC_PUSH(upload->arena, &outcome->warnings,
                 arena_format(upload->arena, "%.*s cannot be read in full: %.*s.", STR_ARG(label),
                              STR_ARG(binary->problem)));
    return keep(upload, project_name, &project, err) &&
           update_runs(upload, project, &outcome->runs_updated, err) &&
           dumps_update(upload->engine, project, binary->build_id, err);
}
