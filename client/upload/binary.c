#include "client/upload/binary.h"

#include "client/capture/build_id.h"
#include "common/limits.h"

#include <sys/stat.h>
#include <unistd.h>

bool binary_read(struct arena *arena, struct str path, struct binary *binary, struct error *err) {
    if (access(path.ptr, R_OK) != 0) {
        error_fill_errno(err, "opening %s", path.ptr);
        err->kind = ERR_INVALID;
        return false;
    }
    *binary = (struct binary){path, str_after_last(path, '/'), build_id_of_file(arena, path.ptr)};
    return binary->build_id.len > 0 ||
           error_set(err, ERR_INVALID,
                     "%s is not an ELF file with a build id; link it with -Wl,--build-id",
                     path.ptr);
}

static bool binary_measure(struct arena *arena, const struct binary *binary, uint64_t *size,
                           struct error *err) {
    struct binary now;
    struct stat status;
    if (!binary_read(arena, binary->file, &now, err))
        return false;
    if (!str_equal(now.build_id, binary->build_id) || stat(binary->file.ptr, &status) != 0)
        return error_set(err, ERR_INVALID, "it has been replaced by another build");
    *size = (uint64_t)status.st_size;
    return *size <= BINARY_MAX_BYTES ||
           error_set(err, ERR_TOO_LARGE, "it is over the limit of %d GiB",
                     (int)(BINARY_MAX_BYTES >> 30));
}

json_t *binary_send(struct session *session, const struct binary *binary, struct error *err) {
    struct http_piece piece = {.path = binary->file.ptr};
    SCOPED(buffer_release) struct buffer path = {0};
    buffer_format(&path, "binaries/%.*s", STR_ARG(binary->build_id));
    api_path_add_query(&path, "name", binary->name);
    struct api_call call = {
        .method = "PUT",
        .path = path.ptr,
        .pieces = &piece,
        .piece_count = 1,
        .is_repeatable = true,
        .is_slow = true,
        .progress_label = arena_copy(&session->arena, binary->name).ptr,
    };
    json_t *answer = binary_measure(&session->arena, binary, &piece.size, err)
                         ? api_send(session->api, &call, err)
                         : NULL;
    if (!answer)
        error_prefix(err, "sending %.*s", STR_ARG(binary->name));
    return answer;
}
