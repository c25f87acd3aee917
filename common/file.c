#include "common/file.h"

#include "common/buffer.h"
#include "common/digest.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_BYTES = 64 << 10, REMOVE_OPEN_FOLDERS = 16 };

void fd_release(int *fd) {
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

bool fd_write(int fd, struct str bytes, const char *name, struct error *err) {
    while (bytes.len > 0) {
        ssize_t written = write(fd, bytes.ptr, bytes.len);
        if (written < 0 && errno != EINTR)
            return error_errno(err, "writing %s", name);
        if (written > 0)
            bytes = str_slice(bytes, (size_t)written, bytes.len);
    }
    return true;
}

bool file_read(struct arena *arena, const char *path, size_t max_bytes, struct str *text,
               struct error *err) {
    SCOPED(fd_release) int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_errno(err, "opening %s", path);
    SCOPED(buffer_release) struct buffer bytes = {0};
    for (ssize_t got = -1; got != 0;) {
        got = read(fd, buffer_reserve(&bytes, READ_BYTES), READ_BYTES);
        if (got < 0 && errno != EINTR)
            return error_errno(err, "reading %s", path);
        if (got > 0)
            buffer_resize(&bytes, bytes.len + (size_t)got);
        if (bytes.len > max_bytes)
            return error_set(err, ERR_TOO_LARGE, "%s is over the limit of %zu bytes", path,
                             max_bytes);
    }
    *text = arena_copy(arena, buffer_str(&bytes));
    return true;
}

bool file_replace(const char *path, struct str bytes, mode_t mode, struct error *err) {
    SCOPED(buffer_release) struct buffer draft = {0};
    buffer_format(&draft, "%s.%.8s", path, digest_random().hex);
    SCOPED(fd_release) int fd = open(draft.ptr, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd < 0)
        return error_errno(err, "writing %s", path);
    bool ok = fd_write(fd, bytes, path, err);
    if (ok && (fsync(fd) != 0 || rename(draft.ptr, path) != 0))
        ok = error_errno(err, "writing %s", path);
    if (!ok)
        unlink(draft.ptr);
    return ok;
}

bool folder_create(const char *path, mode_t mode, struct error *err) {
    SCOPED(buffer_release) struct buffer partial = {0};
    for (const char *at = path; *at; at++) {
        buffer_add_char(&partial, *at);
        if (at[1] != '/' && at[1] != '\0')
            continue;
        if (mkdir(partial.ptr, mode) != 0 && errno != EEXIST)
            return error_errno(err, "creating the folder %s", partial.ptr);
    }
    struct stat status;
    if (stat(path, &status) != 0)
        return error_errno(err, "opening the folder %s", path);
    return S_ISDIR(status.st_mode) || error_set(err, ERR_INVALID, "%s is not a folder", path);
}

bool folder_list(struct arena *arena, const char *path, str_vec *names, struct error *err) {
    DIR *listing = opendir(path);
    if (!listing)
        return error_errno(err, "listing %s", path);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        struct str name = str_from(entry->d_name);
        if (!str_equal(name, STR(".")) && !str_equal(name, STR("..")))
            VEC_PUSH(arena, names, arena_copy(arena, name));
    }
    closedir(listing);
    return true;
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int type,
                        UNUSED struct FTW *walk) {
    return remove(path) == 0 || errno == ENOENT ? 0 : -1;
}

bool folder_remove(const char *path, struct error *err) {
    if (nftw(path, remove_entry, REMOVE_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) != 0 && errno != ENOENT)
        return error_errno(err, "removing %s", path);
    return true;
}
