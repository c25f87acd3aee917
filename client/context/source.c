#include "client/context/source.h"

#include "common/file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIECE_BYTES = 64 << 10 };

static int open_below(const char *root, struct str path) {
    int fd = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC);
    struct str part;
    while (fd >= 0 && str_next(&path, '/', &part)) {
        SCOPED(fd_release) int folder_fd = fd;
        if (part.len > NAME_MAX || str_equal(part, STR("..")))
            return -1;
        char name[NAME_MAX + 1];
        snprintf(name, sizeof(name), "%.*s", STR_ARG(part));
        // Opening a named pipe would wait for its writer.
        int mode = path.len > 0 ? O_PATH | O_DIRECTORY : O_RDONLY | O_NONBLOCK;
        fd = openat(folder_fd, name, mode | O_NOFOLLOW | O_CLOEXEC);
    }
    return fd;
}

static bool looks_like_code(struct str start) {
    return !str_contains(start, STR("\0")) &&
           (str_contains(start, STR("(")) || str_contains(start, STR(";")));
}

bool source_measure(const char *root, struct str path, bool only_code, struct buffer *room,
                    struct source_facts *facts) {
    SCOPED(fd_release) int fd = open_below(root, path);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    *facts = (struct source_facts){0};
    SCOPED(hasher_release) struct hasher *hasher = hasher_create();
    room->len = 0;
    char *bytes = buffer_reserve(room, PIECE_BYTES);
    bool is_inside_line = false;
    for (ssize_t done = 0, got = 0; done < status.st_size; done += got) {
        got = read(fd, bytes, PIECE_BYTES);
        if (got <= 0)
            return false;
        struct str piece = {bytes, (size_t)got}, line;
        facts->is_code |= done == 0 && looks_like_code(piece);
        if (only_code && !facts->is_code)
            return true;
        hasher_add(hasher, piece);
        facts->line_count -= is_inside_line; // That line goes on, and is counted again.
        is_inside_line = bytes[got - 1] != '\n';
        while (str_next(&piece, '\n', &line))
            facts->line_count++;
    }
    facts->digest = hasher_finish(hasher);
    return true;
}

bool source_read(const char *root, struct str path, size_t max_bytes, struct buffer *text) {
    SCOPED(fd_release) int fd = open_below(root, path);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) ||
        (uint64_t)status.st_size > max_bytes)
        return false;
    size_t size = (size_t)status.st_size;
    text->len = 0;
    if (read(fd, buffer_reserve(text, size), size) != status.st_size)
        return false;
    buffer_resize(text, size);
    return true;
}
