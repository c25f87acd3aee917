#include "client/capture/paths.h"

#include "common/buffer.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct str path_parent(struct str path) {
    size_t slash = str_find_last(path, STR("/"));
    return str_slice(path, 0, slash == STR_NOWHERE ? 0 : slash);
}

struct str path_below(struct str path, struct str folder) {
    return folder.len > 0 && str_eat(&path, folder) && str_eat(&path, STR("/")) ? path : STR("");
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

void listing_release(DIR **listing) {
    if (*listing)
        closedir(*listing);
    *listing = NULL;
}

bool listing_is_folder(DIR *listing, const struct dirent *entry) {
    struct stat status;
    if (entry->d_type != DT_UNKNOWN)
        return entry->d_type == DT_DIR;
    return fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISDIR(status.st_mode);
}

bool texts_contain(const str_vec *texts, struct str text) {
    VEC_EACH (item, texts)
        if (str_equal(*item, text))
            return true;
    return false;
}

void texts_add_once(struct arena *arena, str_vec *texts, struct str text) {
    if (!texts_contain(texts, text))
        VEC_PUSH(arena, texts, arena_copy(arena, text));
}
