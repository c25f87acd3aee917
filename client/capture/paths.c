#include "client/capture/paths.h"

#include "common/buffer.h"
#include "common/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum { COPY_BYTES = 16 << 20 };

const char *path_folder(struct arena *arena, struct str path) {
    return arena_format(arena, "%.*s.", (int)(path.len - str_after_last(path, '/').len), path.ptr)
        .ptr;
}

bool path_has(struct str folder, const char *name) {
    SCOPED(buffer_release) struct buffer path = {0};
    buffer_format(&path, "%.*s/%s", STR_ARG(folder), name);
    return access(path.ptr, F_OK) == 0;
}

struct str path_resolve(struct arena *arena, const char *path) {
    char resolved[PATH_MAX];
    return arena_copy(arena, str_from(realpath(path, resolved)));
}

void dir_release(DIR **dir) {
    if (*dir)
        closedir(*dir);
    *dir = NULL;
}

bool dir_entry_is_folder(DIR *dir, const struct dirent *entry) {
    struct stat status;
    if (entry->d_type != DT_UNKNOWN)
        return entry->d_type == DT_DIR;
    return fstatat(dirfd(dir), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISDIR(status.st_mode);
}

bool path_move(const char *from, const char *to, struct error *err) {
    if (rename(from, to) == 0)
        return true;
    if (errno != EXDEV)
        return error_errno(err, "moving %s to %s", from, to);
    SCOPED(fd_release) int source = open(from, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    SCOPED(fd_release) int target = open(to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    ssize_t copied = source < 0 || target < 0 ? -1 : 1;
    while (copied > 0)
        copied = sendfile(target, source, NULL, COPY_BYTES);
    if (copied == 0)
        return true;
    error_fill_errno(err, "copying %s to %s", from, to);
    unlink(to);
    return false;
}
