#include "client/capture/recovery.h"

#include "client/capture/paths.h"
#include "client/probe/protocol.h"
#include "common/file.h"
#include "common/path.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *mark_path(struct arena *arena, struct str run_folder) {
    return arena_format(arena, "%s/capturing", run_folder.ptr).ptr;
}

void recovery_mark(struct arena *arena, struct str run_folder,
                   const struct capture_folder *folder) {
    (void)!symlink(folder->path.ptr, mark_path(arena, run_folder));
}

void recovery_unmark(struct arena *arena, struct str run_folder) {
    unlink(mark_path(arena, run_folder));
}

static bool is_filled_file(DIR *dir, const struct dirent *entry) {
    struct stat status;
    return fstatat(dirfd(dir), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISREG(status.st_mode) && status.st_size > 0;
}

static bool move_logs(struct arena *arena, struct str from, struct str to) {
    SCOPED(dir_release) DIR *dir = opendir(from.ptr);
    for (const struct dirent *entry; dir && (entry = readdir(dir));) {
        struct str name = str_from(entry->d_name);
        struct error err;
        if ((str_contains(name, STR(PROBE_LOG ".")) || str_starts(name, STR(PROBE_STRAY_LOG))) &&
            is_filled_file(dir, entry) &&
            !path_move(arena_format(arena, "%s/%s", from.ptr, name.ptr).ptr,
                       arena_format(arena, "%s/%s", to.ptr, name.ptr).ptr, &err))
            return false;
    }
    return dir != NULL;
}

static bool holds_file(struct str folder) {
    SCOPED(dir_release) DIR *dir = opendir(folder.ptr);
    for (const struct dirent *entry; dir && (entry = readdir(dir));)
        if (is_filled_file(dir, entry))
            return true;
    return false;
}

bool recovery_collect_logs(struct str run_folder) {
    SCOPED(arena_release) struct arena arena = {0};
    struct capture_folder folder = {.path = path_resolve(&arena, mark_path(&arena, run_folder))};
    folder.outer = arena_copy(&arena, path_parent(folder.path));
    // The data may come from a cache, so the link is trusted only if that folder leads back here.
    struct str kept =
        path_resolve(&arena, arena_format(&arena, "%.*s/" PROBE_KEPT, STR_ARG(folder.path)).ptr);
    if (folder.path.len > 0 && str_equal(path_parent(kept), run_folder) &&
        str_starts(str_after_last(folder.outer, '/'), STR(CAPTURE_FOLDER_PREFIX))) {
        if (!move_logs(&arena, folder.path, run_folder))
            return true;
        capture_folder_remove(&folder);
    }
    recovery_unmark(&arena, run_folder);
    return holds_file(run_folder);
}
