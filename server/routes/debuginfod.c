// The debuginfod protocol: debuggers and profilers fetch a project's files by build id.

#include "common/file.h"
#include "common/path.h"
#include "server/http/route.h"
#include "server/store/binaries.h"
#include "server/store/content.h"
#include "server/store/trees.h"
#include "server/symbolize/symbolize.h"
#include "server/symbols/resolver.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#define BUILD_PATH PROJECT_PATH "/debuginfod/buildid/{build_id}"
#define OCTETS "application/octet-stream"

struct file_part {
    int fd;
    uint64_t offset, left;
};

static bool not_found(const struct request *request, const char *what, struct error *err) {
    return error_set(err, ERR_NOT_FOUND, "the project has no %s for build id %.*s", what,
                     STR_ARG(request_path(request, "build_id")));
}

static bool find_build(struct request *request, struct build *build, struct error *err) {
    SCOPED(store_return) struct db *db = store_read(request->engine->store);
    *build = build_find(db, request->arena, request->project, request_path(request, "build_id"));
    return db_check(db, err);
}

// The client needs the size to show progress, and to keep to its own limit.
static bool tell_size(struct request *request, uint64_t size) {
    reply_header(request, "X-Debuginfod-Size", arena_format(request->arena, "%" PRIu64, size).ptr);
    return true;
}

static bool open_binary(struct request *request, const struct binary *binary, int *fd,
                        struct error *err) {
    const char *path = binary_path(request->arena, request->engine->store, binary->id);
    *fd = open(path, O_RDONLY | O_CLOEXEC);
    return *fd >= 0 || error_errno(err, "opening the stored binary");
}

static bool reply_binary(struct request *request, const struct binary *binary, struct error *err) {
    int fd = -1;
    return open_binary(request, binary, &fd, err) &&
           reply_file(request, OCTETS, fd, (uint64_t)binary->size) &&
           tell_size(request, (uint64_t)binary->size);
}

static bool debuginfo_get(struct request *request, struct error *err) {
    struct build build;
    if (!find_build(request, &build, err))
        return false;
    return build.debug.detail > DETAIL_NONE ? reply_binary(request, &build.debug, err)
                                            : not_found(request, "debug information", err);
}

static bool executable_get(struct request *request, struct error *err) {
    struct build build;
    if (!find_build(request, &build, err))
        return false;
    return build.code.id ? reply_binary(request, &build.code, err)
                         : not_found(request, "executable", err);
}

static bool read_part(void *state, char *bytes, size_t room, size_t *len, struct error *err) {
    struct file_part *part = state;
    ssize_t got =
        pread(part->fd, bytes, room < part->left ? room : part->left, (off_t)part->offset);
    if (got < 0)
        return error_errno(err, "reading the stored binary");
    *len = (size_t)got;
    part->offset += *len;
    part->left -= *len;
    return *len > 0 || part->left == 0 ||
           error_set(err, ERR_SYSTEM, "the stored binary is cut short");
}

static void close_part(void *state) {
    fd_release(&((struct file_part *)state)->fd);
}

static bool reply_section(struct request *request, const struct binary *binary,
                          const struct file_section *section, struct error *err) {
    struct file_part *part = ARENA_NEW(request->arena, struct file_part, 1);
    *part = (struct file_part){.offset = section->offset, .left = section->size};
    return open_binary(request, binary, &part->fd, err) &&
           reply_stream(request, OCTETS, (struct stream){part, read_part, close_part}) &&
           tell_size(request, section->size);
}

static bool section_get(struct request *request, struct error *err) {
    struct engine *engine = request->engine;
    struct build build;
    if (!find_build(request, &build, err))
        return false;
    const struct binary *files[] = {&build.debug, &build.code};
    for (size_t i = 0; i < COUNT(files); i++) {
        struct binary_facts facts = {0};
        if (files[i]->id && files[i]->failures == 0 &&
            !resolver_inspect(symbolizer_resolver(engine->symbolizer), request->arena,
                              binary_path(request->arena, engine->store, files[i]->id), &facts,
                              err))
            return false;
        VEC_EACH (section, &facts.sections)
            if (str_equal(section->name, request_path(request, "name")))
                return reply_section(request, files[i], section, err);
    }
    return not_found(request, "such section", err);
}

// A debugger joins the unit's folder and the file's name as they are: "/build/../lib//a.c".
// The path only picks an entry of a tree. No file is opened by it.
static bool source_get(struct request *request, struct error *err) {
    struct arena *arena = request->arena;
    SCOPED(store_return) struct db *db = store_read(request->engine->store);
    struct str build_id = request_path(request, "build_id"), text = {0};
    struct str path = path_normal(arena, request_path(request, "path"));
    const int64_t trees[] = {build_sources_tree(db, request->project, build_id),
                             build_tree(db, request->project, build_id)};
    for (size_t i = 0; i < COUNT(trees); i++) {
        const struct tree_file *file =
            tree_resolve(tree_load(db, arena, request->project, trees[i]), path);
        if (file && content_get(db, arena, content_find(db, request->project, file->hash), &text))
            return reply_bytes(request, OCTETS, text) && tell_size(request, text.len);
    }
    return db_check(db, err) && not_found(request, "such source file", err);
}

const struct route debuginfod_routes[] = {
    {"GET", BUILD_PATH "/debuginfo", SCOPE_READ, .handle = debuginfo_get},
    {"GET", BUILD_PATH "/executable", SCOPE_READ, .handle = executable_get},
    {"GET", BUILD_PATH "/section/{name}", SCOPE_READ, .handle = section_get},
    {"GET", BUILD_PATH "/source/{path...}", SCOPE_READ, .handle = source_get},
    {0},
};
