#include "client/capture/folder.h"

#include "client/probe/protocol.h"
#include "common/buffer.h"
#include "common/digest.h"
#include "common/embedded.h"
#include "common/file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

extern const struct embedded_file probe_files[];

enum { OWN_NAMES_MAX_BYTES = 64 };

// Only root's tests can become another user. For them the folder is open to whoever knows its
// random name, which the outer folder does not let them list.
static bool create_shared(const char *path, mode_t mode_for_root, struct error *err) {
    if (mkdir(path, 0700) != 0 || (geteuid() == 0 && chmod(path, mode_for_root) != 0))
        return error_errno(err, "creating the folder %s", path);
    return true;
}

static bool write_probe(const char *path, struct error *err) {
    SCOPED(fd_release) int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0 || fchmod(fd, 0555) != 0)
        return error_errno(err, "writing %s", path);
    struct str probe = embedded_str(&probe_files[0]);
    if (!fd_write(fd, probe, path, err))
        return false;
    // What the loader will do. It would only complain on the test's stderr, and carry on.
    void *mapping = mmap(NULL, probe.len, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
    if (mapping == MAP_FAILED)
        return error_errno(err, "loading %s (is it mounted noexec?)", path);
    munmap(mapping, probe.len);
    return true;
}

static bool fill(struct arena *arena, struct str keep, const struct capture_folder *folder,
                 struct error *err) {
    const char *path = folder->path.ptr;
    if (!create_shared(folder->outer.ptr, 0711, err) || !create_shared(path, 01733, err) ||
        !create_shared(arena_format(arena, "%s/" PROBE_LINKED, path).ptr, 01733, err))
        return false;
    if (symlink(keep.ptr, arena_format(arena, "%s/" PROBE_KEPT, path).ptr) != 0)
        return error_errno(err, "creating a link in %s", path);
    return write_probe(arena_format(arena, "%s/" PROBE_NAME, path).ptr, err);
}

static bool create_below(struct arena *arena, const char *given, struct str keep,
                         struct capture_folder *folder, struct error *err) {
    char parent[PATH_MAX];
    if (!realpath(given, parent))
        return error_errno(err, "opening %s", given);
    // LD_PRELOAD has no quoting and expands "$"; TSAN_OPTIONS has no escapes and expands "%".
    if (strpbrk(parent, " \t\n:'\"$%") ||
        strlen(parent) + OWN_NAMES_MAX_BYTES > PROBE_FOLDER_MAX_BYTES)
        return error_set(err, ERR_INVALID, "the path %s cannot stand in LD_PRELOAD", parent);
    folder->outer =
        arena_format(arena, "%s/" CAPTURE_FOLDER_PREFIX "%.12s", parent, digest_random().hex);
    folder->path = arena_format(arena, "%s/%.20s", folder->outer.ptr, digest_random().hex);
    if (fill(arena, keep, folder, err))
        return true;
    capture_folder_remove(folder);
    return false;
}

bool capture_folder_create(struct arena *arena, struct str keep, struct capture_folder *folder,
                           struct error *err) {
    const char *parents[] = {getenv("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm", keep.ptr};
    for (size_t i = 0; i < COUNT(parents); i++)
        if (parents[i] && create_below(arena, parents[i], keep, folder, err))
            return true;
    return error_wrap(err,
                      "found no folder to capture into; set TMPDIR to a writable one that "
                      "allows executables. The last one tried");
}

bool capture_folder_forbid_provoking(const struct capture_folder *folder, struct error *err) {
    SCOPED(buffer_release) struct buffer path = {0};
    buffer_format(&path, "%s/" PROBE_NO_PROVOKE, folder->path.ptr);
    return create_shared(path.ptr, 0700, err);
}

bool capture_folder_is_intact(const struct capture_folder *folder) {
    SCOPED(buffer_release) struct buffer probe = {0};
    buffer_format(&probe, "%s/" PROBE_NAME, folder->path.ptr);
    return access(probe.ptr, F_OK) == 0;
}

void capture_folder_remove(const struct capture_folder *folder) {
    // What is left in a temporary folder harms no verdict.
    struct error ignored;
    (void)!folder_remove(folder->outer.ptr, &ignored);
}
