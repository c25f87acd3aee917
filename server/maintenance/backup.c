#include "server/maintenance/backup.h"

#include "common/file.h"
#include "server/database/column.h"
#include "server/database/connection.h"
#include "server/database/old_sqlite.h"
#include "server/database/schema.h"
#include "server/database/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum { COPY_STEP_BYTES = 64 << 20 };

struct backup {
    struct arena *arena;
    struct db *live;
    const char *folder, *destination;
    const char *draft, *binaries; // Both in the destination.
};

static bool prepare_destination(struct arena *arena, const char *path, struct error *err) {
    str_vec names = {0};
    if (!folder_create(path, 0700, err) || !folder_list(arena, path, &names, err))
        return false;
    return names.count == 0 || (names.count == 1 && str_equal(names.items[0], STR("lost+found"))) ||
           error_set(err, ERR_CONFLICT, "%s is not empty; name a new folder", path);
}

static bool sync_path(const char *path, struct error *err) {
    SCOPED(fd_release) int fd = open(path, O_RDONLY | O_CLOEXEC);
    return (fd >= 0 && fsync(fd) == 0) || error_errno(err, "syncing %s", path);
}

static bool copy_file(int from, const char *path, struct error *err) {
    SCOPED(fd_release) int to = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    ssize_t sent = to < 0 ? -1 : 1;
    while (sent > 0)
        sent = sendfile(to, from, NULL, COPY_STEP_BYTES);
    return (sent == 0 && fsync(to) == 0) || error_errno(err, "writing %s", path);
}

static bool copy_binary(const struct backup *backup, struct db *copy, int64_t id,
                        struct error *err) {
    const char *path = binary_path_in(backup->arena, backup->folder, id);
    SCOPED(fd_release) int from = open(path, O_RDONLY | O_CLOEXEC);
    if (from >= 0)
        return copy_file(from, binary_path_in(backup->arena, backup->destination, id), err);
    if (errno != ENOENT)
        return error_errno(err, "opening %s", path);
    // Retention has taken it since the snapshot. Clients send a missing binary again.
    db_run(copy, "DELETE FROM binary WHERE id = ?1", SQL_INT(id));
    return db_check(copy, err);
}

static bool copy_binaries(const struct backup *backup, struct error *err) {
    SCOPED(db_release) struct db *copy = db_open(backup->draft, SQLITE_OPEN_READWRITE);
    old_sqlite_skip_triggers(copy);
    id_vec binaries = query_ids(db_query(copy, "SELECT id FROM binary"), backup->arena);
    if (!db_check(copy, err) || !folder_create(backup->binaries, 0700, err))
        return false;
    VEC_EACH (id, &binaries) {
        if (!copy_binary(backup, copy, *id, err))
            return false;
    }
    return sync_path(backup->binaries, err);
}

static bool fill(const struct backup *backup, struct error *err) {
    db_run(backup->live, "VACUUM INTO ?1", SQL_TEXT(str_from(backup->draft)));
    if (!db_check(backup->live, err) || !copy_binaries(backup, err) ||
        !sync_path(backup->draft, err))
        return false;
    const char *database = arena_format(backup->arena, "%s/racebook.db", backup->destination).ptr;
    if (rename(backup->draft, database) != 0)
        return error_errno(err, "creating %s", database);
    return sync_path(backup->destination, err);
}

bool backup_write(const char *folder, const char *destination, struct error *err) {
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(db_release) struct db *live = schema_open_to_read(folder);
    if (!db_check(live, err) || !prepare_destination(&arena, destination, err))
        return false;
    struct backup backup = {
        .arena = &arena,
        .live = live,
        .folder = folder,
        .destination = destination,
        .draft = arena_format(&arena, "%s/racebook.db.partial", destination).ptr,
        .binaries = arena_format(&arena, "%s/binaries", destination).ptr,
    };
    if (fill(&backup, err))
        return true;
    unlink(backup.draft);
    struct error cleanup;
    bool is_clean = folder_remove(backup.binaries, &cleanup);
    return error_wrap(err, "backing up to %s%s", destination, is_clean ? "" : " (left in part)");
}
