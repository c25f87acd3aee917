#include "client/stream.h"

#include "common/buffer.h"
#include "common/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

bool stream_next(struct stream *stream, struct str *piece, struct error *err) {
    ssize_t got;
    while ((got = read(stream->fd, stream->room, sizeof(stream->room))) < 0) {
        if (errno != EINTR && errno != EAGAIN) {
            stream->has_failed = true;
            return error_errno(err, "reading %s", stream->name);
        }
        poll(&(struct pollfd){.fd = stream->fd, .events = POLLIN}, 1, -1);
    }
    *piece = (struct str){stream->room, (size_t)got};
    return got > 0;
}

bool stream_save(struct stream *stream, const char *path, int flags, uint64_t max_bytes,
                 struct error *err) {
    SCOPED(fd_release) int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666);
    if (fd < 0)
        return error_errno(err, "writing %s", path);
    uint64_t total_bytes = 0;
    for (struct str piece; stream_next(stream, &piece, err);) {
        total_bytes += piece.len;
        if (total_bytes > max_bytes)
            return error_set(err, ERR_TOO_LARGE, "%s is over the limit of %d MiB", stream->name,
                             (int)(max_bytes >> 20));
        if (!fd_write(fd, piece, path, err))
            return false;
    }
    return !stream->has_failed;
}

const char *temporary_folder(void) {
    const char *named = getenv("TMPDIR");
    return named && *named ? named : "/tmp";
}

int spool_create(const char *folder, struct error *err) {
    SCOPED(buffer_release) struct buffer path = {0};
    buffer_format(&path, "%s/racebook-XXXXXX", folder);
    int fd = mkostemp(path.ptr, O_CLOEXEC);
    if (fd >= 0)
        unlink(path.ptr);
    else if ((fd = memfd_create("racebook", MFD_CLOEXEC)) < 0)
        error_fill_errno(err, "creating a temporary file");
    return fd;
}
