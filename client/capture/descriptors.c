#include "client/capture/descriptors.h"

#include "client/capture/paths.h"

#include <fcntl.h>
#include <unistd.h>

id_vec descriptors_list(struct arena *arena) {
    id_vec open_now = {0};
    SCOPED(dir_release) DIR *dir = opendir("/proc/self/fd");
    for (const struct dirent *entry; dir && (entry = readdir(dir));) {
        uint64_t fd;
        if (str_to_u64(str_from(entry->d_name), 10, &fd) && fd > STDERR_FILENO &&
            (int)fd != dirfd(dir))
            VEC_PUSH(arena, &open_now, (int64_t)fd);
    }
    return open_now;
}

void descriptors_pass_only(const id_vec *passed) {
    SCOPED(arena_release) struct arena arena = {0};
    id_vec open_now = descriptors_list(&arena);
    VEC_EACH (fd, &open_now) {
        bool is_passed = false;
        VEC_EACH (other, passed)
            is_passed |= *other == *fd;
        if (!is_passed)
            fcntl((int)*fd, F_SETFD, FD_CLOEXEC);
    }
}
