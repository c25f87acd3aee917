#include "server/database/store.h"

#include "common/data_folder.h"
#include "common/file.h"
#include "server/database/connection.h"
#include "server/database/schema.h"
#include "server/database/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    IDLE_READERS_MAX = 4,
    BUSY_WAIT_AGAIN_MS = 200,
    CHECKPOINT_MIN_PAGES = 1000,
    FOLDER_MAX_BYTES = 480, // SQLite's limit is 512, with the names of its files.
};

struct store {
    struct arena arena;
    char *folder;
    const char *database;
    int lock;
    pthread_mutex_t writer_mutex; // Held while the writer is lent.
    struct db *writer;
    int64_t changes_before; // The writer's count of them when it was lent.
    int wal_pages;          // After its last commit.
    atomic_bool is_ailing;  // The last write failed for want of storage.
    bool is_unchecked;      // The writer has been lent without foreign keys.
    pthread_mutex_t pool_mutex;
    struct db *idle_readers;
    size_t idle_count;
};

static const char *path_of(struct store *store, const char *name) {
    return arena_format(&store->arena, "%s/%s", store->folder, name).ptr;
}

// The files in binaries/ are replaced and deleted by their numbers, so they must all be ours.
static bool check_binaries_are_ours(struct store *store, struct error *err) {
    const char *binaries = path_of(store, "binaries");
    if (access(path_of(store, "server.lock"), F_OK) == 0 ||
        access(path_of(store, "racebook.db"), F_OK) == 0 || access(binaries, F_OK) != 0)
        return true;
    str_vec names = {0};
    return folder_list(&store->arena, binaries, &names, err) &&
           (names.count == 0 ||
            error_set(err, ERR_INVALID,
                      "%s holds files that are not racebook's; name another folder with --data",
                      binaries));
}

static bool find_folder(struct store *store, const char *folder, struct error *err) {
    if (!data_folder_create(folder, err))
        return false;
    store->folder = realpath(folder, NULL);
    if (!store->folder)
        return error_errno(err, "opening the folder %s", folder);
    if (strlen(store->folder) > FOLDER_MAX_BYTES)
        return error_set(err, ERR_INVALID,
                         "the path %s is too long for a data folder, whose limit is %d bytes; name "
                         "another with --data",
                         store->folder, FOLDER_MAX_BYTES);
    return check_binaries_are_ours(store, err);
}

static bool lock_folder(struct store *store, struct error *err) {
    const char *path = path_of(store, "server.lock");
    store->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (store->lock < 0)
        return error_errno(err, "the data folder must be writable: opening %s", path);
    if (flock(store->lock, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (errno != EWOULDBLOCK)
        return error_errno(err, "locking %s", path);
    return error_set(err, ERR_CONFLICT, "another racebook-server is using %s", store->folder);
}

// This replaces SQLite's own checkpoints, which would hold up the answer to a run that is already
// durable. The next write makes them, and on a quiet server that is the upkeep's.
static int note_commit(void *store, UNUSED sqlite3 *handle, UNUSED const char *name, int pages) {
    ((struct store *)store)->wal_pages = pages;
    return SQLITE_OK;
}

static bool open_writer(struct store *store, struct error *err) {
    bool had_wal = access(path_of(store, "racebook.db-wal"), F_OK) == 0;
    struct db *db = db_open(store->database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    store->writer = db;
    if (!db_check(db, err))
        return false;
    if (!schema_accepts(db, err)) {
        // Closing would otherwise move the WAL into a file that is not ours to change.
        sqlite3_db_config(db->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, had_wal, NULL);
        return false;
    }
    if (sqlite3_db_readonly(db->handle, "main"))
        return error_set(err, ERR_STORAGE, "it is read-only");
    sqlite3_wal_hook(db->handle, note_commit, store);
    if (!schema_migrate(db, err))
        return false;
    db_script(db,
              "PRAGMA foreign_keys = ON; PRAGMA secure_delete = FAST;"
              "PRAGMA temp_store = MEMORY;"
              "PRAGMA journal_size_limit = 4194304; PRAGMA cache_size = -4096");
    return db_check(db, err);
}

struct store *store_open(const char *folder, struct error *err) {
    struct store *store = allocated(malloc(sizeof(*store)));
    *store = (struct store){.lock = -1,
                            .writer_mutex = PTHREAD_MUTEX_INITIALIZER,
                            .pool_mutex = PTHREAD_MUTEX_INITIALIZER};
    bool ok = find_folder(store, folder, err) && lock_folder(store, err);
    if (ok) {
        store->database = path_of(store, "racebook.db");
        ok = open_writer(store, err) || error_wrap(err, "opening %s", store->database);
    }
    if (ok && scratch_clear(store->folder, err) &&
        folder_create(path_of(store, "binaries"), 0700, err)) {
        store->writer->store = store;
        return store;
    }
    store_release(&store);
    return NULL;
}

void store_release(struct store **store) {
    if (!*store)
        return;
    while ((*store)->idle_readers) {
        struct db *reader = (*store)->idle_readers;
        (*store)->idle_readers = reader->next_idle;
        db_release(&reader);
    }
    // The last connection to close checkpoints, and that must be the writer.
    db_release(&(*store)->writer);
    fd_release(&(*store)->lock);
    arena_release(&(*store)->arena);
    free((*store)->folder);
    free(*store);
    *store = NULL;
}

const char *store_folder(const struct store *store) {
    return store->folder;
}

const char *binary_path_in(struct arena *arena, const char *folder, int64_t id) {
    return arena_format(arena, "%s/binaries/%lld", folder, (long long)id).ptr;
}

// Nobody waits for a reader: the limit on connections bounds how many there are.
struct db *store_read(struct store *store) {
    pthread_mutex_lock(&store->pool_mutex);
    struct db *db = store->idle_readers;
    if (db) {
        store->idle_readers = db->next_idle;
        store->idle_count--;
    }
    pthread_mutex_unlock(&store->pool_mutex);
    if (!db) {
        db = db_open(store->database, SQLITE_OPEN_READONLY);
        db->store = store;
        // A page of races that lie far apart reads about this much.
        db_script(db, "PRAGMA cache_size = -1536");
    }
    db_run(db, "BEGIN");
    return db;
}

static struct db *begin_writing(struct store *store) {
    // SQLite would go on writing to a file that nobody can open again.
    int has_moved = 0;
    sqlite3_file_control(store->writer->handle, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    if (has_moved)
        db_fail(store->writer, &(struct error){ERR_STORAGE,
                                               "the database file has been moved or "
                                               "deleted; restart the server"});
    // One that fails loses nothing, and the next commit brings another try.
    if (store->wal_pages >= CHECKPOINT_MIN_PAGES && !has_moved) {
        sqlite3_wal_checkpoint(store->writer->handle, "main");
        store->wal_pages = 0;
    }
    store->changes_before = sqlite3_total_changes64(store->writer->handle);
    db_run(store->writer, "BEGIN IMMEDIATE");
    // While another program has the lock, each request in the queue would wait its full turn.
    bool is_locked = store->writer->has_failed && store->writer->failure.kind == ERR_BUSY;
    sqlite3_busy_timeout(store->writer->handle, is_locked ? BUSY_WAIT_AGAIN_MS : BUSY_WAIT_MS);
    return store->writer;
}

struct db *store_write(struct store *store) {
    pthread_mutex_lock(&store->writer_mutex);
    return begin_writing(store);
}

struct db *store_write_unchecked(struct store *store) {
    pthread_mutex_lock(&store->writer_mutex);
    store->is_unchecked = true;
    db_script(store->writer, "PRAGMA foreign_keys = OFF");
    return begin_writing(store);
}

bool store_commit(struct db *db, struct error *err) {
    db_run(db, "COMMIT");
    struct store *store = db->store;
    if (db == store->writer && !db->has_failed &&
        sqlite3_total_changes64(db->handle) != store->changes_before)
        store->is_ailing = false;
    return db_check(db, err);
}

static void return_reader(struct store *store, struct db *db) {
    // One that failed may never have opened, so the next request gets a fresh one.
    bool is_sound = !db->has_failed;
    db_reset(db);
    pthread_mutex_lock(&store->pool_mutex);
    bool is_kept = is_sound && store->idle_count < IDLE_READERS_MAX;
    if (is_kept) {
        // Only the one that is lent next keeps its cache.
        if (store->idle_readers)
            sqlite3_db_release_memory(store->idle_readers->handle);
        db->next_idle = store->idle_readers;
        store->idle_readers = db;
        store->idle_count++;
    }
    pthread_mutex_unlock(&store->pool_mutex);
    if (!is_kept)
        db_release(&db);
}

void store_return(struct db **db) {
    if (!*db)
        return;
    struct store *store = (*db)->store;
    if (*db == store->writer) {
        if ((*db)->has_failed && (*db)->failure.kind == ERR_STORAGE)
            store->is_ailing = true;
        db_reset(*db);
        if (store->is_unchecked)
            db_script(*db, "PRAGMA foreign_keys = ON");
        store->is_unchecked = false;
        pthread_mutex_unlock(&store->writer_mutex);
    } else {
        return_reader(store, *db);
    }
    *db = NULL;
}

static bool can_read(struct store *store, struct error *err) {
    SCOPED(store_return) struct db *db = store_read(store);
    db_run(db, "SELECT max(id) FROM project");
    return db_check(db, err);
}

bool store_check_health(struct store *store, struct error *err) {
    if (!can_read(store, err))
        return false;
    // A long upload may have the writer, and that is no fault.
    if (pthread_mutex_trylock(&store->writer_mutex) != 0)
        return !store->is_ailing || error_set(err, ERR_STORAGE, "a recent write has failed");
    SCOPED(store_return) struct db *db = begin_writing(store);
    if (store->is_ailing)
        schema_stamp(db);
    if (!store_commit(db, err))
        return false;
    store->is_ailing = false;
    return true;
}
