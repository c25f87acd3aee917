#include "common/path.h"

#include "common/buffer.h"

struct str path_parent(struct str path) {
    size_t slash = str_find_last(path, STR("/"));
    return str_slice(path, 0, slash == STR_NOWHERE ? 0 : slash);
}

struct str path_below(struct str path, struct str folder) {
    return folder.len > 0 && str_eat(&path, folder) && str_eat(&path, STR("/")) ? path : STR("");
}

struct str path_stem(struct str path) {
    struct str name = str_after_last(path, '/');
    return str_slice(name, 0, str_find(name, STR(".")));
}

struct str path_normal(struct arena *arena, struct str path) {
    SCOPED(buffer_release) struct buffer out = {0};
    for (struct str part; str_next(&path, '/', &part);) {
        if (str_equal(part, STR("..")) && out.len > 0)
            buffer_resize(&out, str_find_last(buffer_str(&out), STR("/")));
        else if (part.len > 0 && !str_equal(part, STR(".")) && !str_equal(part, STR("..")))
            buffer_format(&out, "/%.*s", STR_ARG(part));
    }
    return arena_copy(arena, buffer_str(&out));
}
