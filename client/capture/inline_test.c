#include "client/capture/inline_test.h"

#include "common/file.h"
#include "common/limits.h"

struct inline_source {
    struct str path; // Below the root.
    str_vec lines;
};

// The longest end of the path that is a file below the root.
static const struct inline_source *source_of(struct inline_sources *sources, struct str path) {
    struct arena *arena = sources->arena;
    struct map_entry *entry = map_entry(arena, &sources->files, path);
    if (entry->value)
        return entry->value;
    struct inline_source *source = entry->value = ARENA_NEW(arena, struct inline_source, 1);
    struct str text = {0};
    struct error missing;
    for (struct str rest = entry->key, folder; rest.len > 0; str_next(&rest, '/', &folder)) {
        source->path = rest;
        if (rest.ptr[0] != '/' && rest.ptr[0] != '.' &&
            file_read(arena, arena_format(arena, "%.*s/%s", STR_ARG(sources->root), rest.ptr).ptr,
                      SOURCE_MAX_BYTES, &text, &missing))
            break;
        text = STR("");
    }
    for (struct str line; str_next(&text, '\n', &line);)
        VEC_PUSH(arena, &source->lines, line);
    return source;
}

// What the quotes of `"NAME" = ...` hold; empty for `_`.
static struct str read_name(struct str text) {
    text = str_trim(text);
    str_eat(&text, STR("("));
    size_t end = 1;
    while (end < text.len && text.ptr[end] != '"')
        end += text.ptr[end] == '\\' ? 2 : 1;
    return str_starts(text, STR("\"")) && end < text.len ? str_slice(text, 1, end) : STR("");
}

bool inline_test_at(struct inline_sources *sources, struct str path, uint32_t line,
                    struct test_case *found) {
    const struct inline_source *source = source_of(sources, path);
    if (line == 0 || line > source->lines.count)
        return false;
    struct str text = str_trim(source->lines.items[line - 1]), keyword = {0};
    str_next(&text, ' ', &keyword);
    if (!str_equal(keyword, STR("let%test")) && !str_equal(keyword, STR("let%test_unit")) &&
        !str_equal(keyword, STR("let%expect_test")))
        return false;
    struct str name = read_name(text);
    *found = (struct test_case){
        .name = name.len > 0
                    ? arena_format(sources->arena, "%s: %.*s", source->path.ptr, STR_ARG(name))
                    : arena_format(sources->arena, "%s:%u", source->path.ptr, line),
        .group = source->path,
        .number = line,
    };
    return true;
}

// "    #3 FUNCTION\tFILE:LINE:COLUMN (MODULE+0x4a10)", perhaps without the column.
bool inline_test_of_frame(struct inline_sources *sources, struct str frame,
                          struct test_case *found) {
    struct str place = str_slice(frame, str_find(frame, STR("\t")), frame.len), digits;
    size_t end = str_find(place, STR(".ml:"));
    if (end == STR_NOWHERE)
        return false;
    struct str path = str_slice(place, 1, end + STR(".ml").len);
    place = str_slice(place, end + STR(".ml:").len, place.len);
    uint64_t line;
    return str_next(&place, ' ', &digits) &&
           str_to_u64(str_slice(digits, 0, str_find(digits, STR(":"))), 10, &line) &&
           line <= UINT32_MAX && inline_test_at(sources, path, (uint32_t)line, found);
}
