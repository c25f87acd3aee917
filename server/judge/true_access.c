#include "server/judge/true_access.h"

struct true_access true_access_at(struct code *code, const struct tree_file *file,
                                  struct span expression, const struct access *access) {
    bool has_data = access && access->key.len > 0;
    struct true_access found = {.path = file->path,
                                .file = file,
                                .expression = has_data ? access->whole->expression : expression,
                                .access = has_data ? access->whole : NULL};
    found.extent = span_extent(code_source(code, file), found.expression);
    return found;
}
