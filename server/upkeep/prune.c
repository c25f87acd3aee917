#include "server/upkeep/prune.h"

#include "server/browse/projects.h"
#include "server/maintenance/content_sweep.h"
#include "server/maintenance/old_runs.h"
#include "server/maintenance/retention.h"
#include "server/maintenance/usage.h"

#include <unistd.h>

enum { BATCH_MAX_ITEMS = 100, BATCH_MAX_BYTES = 64 << 20 };

static bool remove_batch(struct store *store, const expendable_vec *items, size_t *next,
                         struct pruned *pruned, struct error *err) {
    SCOPED(arena_release) struct arena arena = {0};
    str_vec files = {0};
    int64_t logs = 0, bytes = 0;
    SCOPED(store_return) struct db *db = store_write(store);
    for (size_t end = *next + BATCH_MAX_ITEMS;
         *next < items->count && *next < end && bytes < BATCH_MAX_BYTES; ++*next) {
        const struct expendable *item = &items->items[*next];
        if (!item->is_binary) {
            logs += retention_remove_log(db, item->id);
            bytes += item->bytes;
        } else if (retention_remove_binary(db, item->id)) {
            VEC_PUSH(&arena, &files,
                     str_from(binary_path_in(&arena, store_folder(store), item->id)));
        }
    }
    if (!store_commit(db, err))
        return false;
    VEC_EACH (file, &files)
        unlink(file->ptr);
    pruned->logs += logs;
    pruned->binaries += (int64_t)files.count;
    return true;
}

static bool sweep_contents(struct store *store, int64_t project, struct pruned *pruned,
                           struct error *err) {
    // A reader does the slow part. The writer then reads only the trees that came meanwhile.
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(store_return) struct db *db = store_read(store);
    struct content_sweep *sweep = content_sweep_begin(db, &arena, project);
    if (!db_check(db, err))
        return false;
    store_return(&db);
    db = store_write(store);
    pruned->contents += content_sweep_finish(sweep, db);
    return store_commit(db, err);
}

static bool sweep(struct store *store, struct pruned *pruned, struct error *err) {
    SCOPED(arena_release) struct arena arena = {0};
    struct db *db = store_write(store);
    pruned->samples += retention_remove_samples(db);
    id_vec projects = browse_projects(db, &arena);
    bool ok = store_commit(db, err);
    store_return(&db);
    VEC_EACH (project, &projects)
        ok = ok && sweep_contents(store, *project, pruned, err);
    return ok;
}

static bool remove_old_runs(struct store *store, struct pruned *pruned, struct error *err) {
    SCOPED(store_return) struct db *db = store_read(store);
    int64_t room_bytes = retention_room_for_runs(db);
    if (!db_check(db, err))
        return false;
    struct old_runs progress = {0};
    for (bool goes_on = true; goes_on;) {
        store_return(&db);
        db = store_write(store);
        goes_on = usage_database_bytes(db) > room_bytes && old_runs_remove_some(db, &progress);
        if (!store_commit(db, err))
            return false;
    }
    store_return(&db);
    if (progress.removed_runs == 0)
        return true;
    pruned->runs += progress.removed_runs;
    pruned->races += progress.removed_races;
    SCOPED(arena_release) struct arena arena = {0};
    db = store_write(store);
    id_vec projects = browse_projects(db, &arena);
    VEC_EACH (project, &projects)
        old_runs_remove_commits(db, *project);
    bool ok = store_commit(db, err);
    store_return(&db);
    return ok && sweep(store, pruned, err);
}

bool prune(struct store *store, struct pruned *pruned, struct error *err) {
    SCOPED(arena_release) struct arena arena = {0};
    expendable_vec items = {0};
    struct db *db = store_read(store);
    bool is_due = retention_choose(db, &arena, &items);
    bool was_over = retention_is_over(db);
    bool ok = db_check(db, err);
    store_return(&db);
    if (!ok || !is_due)
        return ok;
    for (size_t next = 0; ok && next < items.count;)
        ok = remove_batch(store, &items, &next, pruned, err);
    return ok && sweep(store, pruned, err) && (!was_over || remove_old_runs(store, pruned, err)) &&
           retention_shrink(store, err);
}
