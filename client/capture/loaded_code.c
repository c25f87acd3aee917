#include "client/capture/loaded_code.h"

struct mapping {
    uint64_t start, end, offset;
    bool is_code;
    struct str path;
};

// "7f00-7f26 r-xp 00026000 fe:00 332835    /usr/lib/libc.so.6".
static bool read_mapping(struct str line, struct mapping *mapping) {
    struct str start, end, access, offset, skipped;
    if (!str_next(&line, '-', &start) || !str_next(&line, ' ', &end) ||
        !str_next(&line, ' ', &access) || !str_next(&line, ' ', &offset) ||
        !str_next(&line, ' ', &skipped) || !str_next(&line, ' ', &skipped))
        return false;
    mapping->is_code = str_contains(access, STR("x"));
    mapping->path = str_trim(line);
    return str_to_u64(start, 16, &mapping->start) && str_to_u64(end, 16, &mapping->end) &&
           str_to_u64(offset, 16, &mapping->offset) &&
           (str_starts(mapping->path, STR("/")) || str_equal(mapping->path, STR("[vdso]")));
}

loaded_code_vec loaded_code_read(struct arena *arena, struct str maps) {
    loaded_code_vec all = {0};
    struct mapping first = {0}; // The last that began with its file's first byte.
    struct mapping mapping;
    for (struct str line; str_next(&maps, '\n', &line);) {
        if (!read_mapping(line, &mapping))
            continue;
        bool is_same_file = str_equal(mapping.path, first.path);
        // The code of a small file can start in the same page as its header.
        if (mapping.offset == 0 && !(is_same_file && mapping.is_code && first.end == mapping.start))
            first = mapping;
        if (!mapping.is_code || !str_equal(mapping.path, first.path))
            continue;
        if (all.count == 0 || all.items[all.count - 1].start != first.start)
            VEC_PUSH(arena, &all, (struct loaded_code){first.path, first.start, 0});
        all.items[all.count - 1].end = mapping.end;
    }
    return all;
}
