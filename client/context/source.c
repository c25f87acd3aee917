#include "client/context/source.h"

#include "common/file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const endings[] = {
    "ml",  "mli", "mll", "mly",  "mlx",   "eliom", "re",  "rei", "c",   "h",   "cc",
    "cp",  "cpp", "cxx", "c++",  "hh",    "hpp",   "hxx", "h++", "ipp", "tpp", "tcc",
    "inl", "inc", "ixx", "cppm", "m",     "mm",    "l",   "ll",  "y",   "yy",  "rs",
    "s",   "asm", "go",  "zig",  "swift", "f",     "f90", "pyx", "cu",
};

bool source_has_name(struct str path) {
    struct str name = str_after_last(path, '/'), ending = str_after_last(name, '.');
    for (size_t i = 0; i < COUNT(endings) && ending.len < name.len; i++)
        if (str_equal_fold(ending, str_from(endings[i])))
            return true;
    return false;
}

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
