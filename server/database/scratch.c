#include "server/database/scratch.h"

#include "common/digest.h"
#include "common/file.h"

#include <fcntl.h>
#include <unistd.h>

// Only binaries keep their names for more than a moment.
#define PREFIX "binary-"

const char *scratch_path(struct arena *arena, const char *folder) {
    return arena_format(arena, "%s/tmp/" PREFIX "%s", folder, digest_random().hex).ptr;
}

bool scratch_append(const char *folder, int *fd, struct str text, struct error *err) {
    if (*fd < 0) {
        SCOPED(arena_release) struct arena arena = {0};
        const char *path = scratch_path(&arena, folder);
        *fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (*fd < 0 || unlink(path) != 0)
            return error_errno(err, "creating a file in %s/tmp", folder);
    }
    return fd_write(*fd, text, "a temporary file", err);
}

bool scratch_clear(const char *folder, struct error *err) {
    SCOPED(arena_release) struct arena arena = {0};
    const char *scratch = arena_format(&arena, "%s/tmp", folder).ptr;
    str_vec names = {0};
    if (!folder_create(scratch, 0700, err) || !folder_list(&arena, scratch, &names, err))
        return false;
    VEC_EACH (name, &names) {
        struct str rest = *name;
        const char *path = arena_format(&arena, "%s/%s", scratch, name->ptr).ptr;
        if (str_eat(&rest, STR(PREFIX)) && digest_is_valid(rest) && unlink(path) != 0)
            return error_errno(err, "removing %s", path);
    }
    return true;
}
