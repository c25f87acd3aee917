#include "common/tree_text.h"

#include "common/buffer.h"

#include <ctype.h>

enum { PART_MAX_FILES = 256 };

static const char slot_characters[TREE_SLOTS] = "0123456789abcdef-";

bool tree_line_read(struct str fields, struct tree_line *file) {
    struct str count = {0};
    uint64_t lines = 0;
    if (!str_next(&fields, ' ', &file->hash) || !digest_is_valid(file->hash) ||
        !str_next(&fields, ' ', &count) || !str_to_u64(count, 10, &lines) || lines > UINT32_MAX)
        return false;
    file->path = fields;
    file->line_count = (uint32_t)lines;
    return fields.len > 0;
}

struct str tree_stem(struct str name, char scratch[TREE_STEM_MAX_BYTES]) {
    size_t len = 0;
    for (; len < name.len && len < TREE_STEM_MAX_BYTES && name.ptr[len] != '.'; len++)
        scratch[len] = (char)tolower((unsigned char)name.ptr[len]);
    return (struct str){scratch, len};
}

struct digest tree_key(struct str name) {
    char scratch[TREE_STEM_MAX_BYTES];
    return digest_of(tree_stem(name, scratch));
}

size_t tree_slot(char character) {
    const char *found = memchr(slot_characters, character, TREE_SLOTS);
    return found ? (size_t)(found - slot_characters) : TREE_SLOTS;
}

struct entry {
    char key[TREE_PREFIX_MAX_LEN];
    struct str line;
};

struct splitter {
    struct arena *arena;
    struct map *parts;
};

static int compare_entries(const void *left, const void *right) {
    const struct entry *a = left, *b = right;
    int order = memcmp(a->key, b->key, TREE_PREFIX_MAX_LEN);
    return order != 0 ? order : (a->line.ptr > b->line.ptr) - (a->line.ptr < b->line.ptr);
}

static struct digest keep_part(const struct splitter *splitter, struct str text) {
    struct digest hash = digest_of(text);
    struct str *kept = ARENA_NEW(splitter->arena, struct str, 1);
    *kept = arena_copy(splitter->arena, text);
    map_entry(splitter->arena, splitter->parts, digest_str(&hash))->value = kept;
    return hash;
}

// Writes the text for sorted entries whose keys have `depth` characters in common. Gives its BYTES.
static size_t write_entries(const struct splitter *splitter, const struct entry *entries,
                            size_t count, size_t depth, struct buffer *out) {
    if (count <= PART_MAX_FILES ||
        memcmp(entries[0].key, entries[count - 1].key, TREE_PREFIX_MAX_LEN) == 0) {
        for (size_t i = 0; i < count; i++) {
            buffer_add(out, entries[i].line);
            buffer_add_char(out, '\n');
        }
        return out->len;
    }
    size_t total_bytes = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && entries[end].key[depth] == entries[first].key[depth])
            end++;
        SCOPED(buffer_release) struct buffer part = {0};
        size_t bytes = write_entries(splitter, entries + first, end - first, depth + 1, &part);
        buffer_format(out, "part %.*s %s %zu\n", (int)depth + 1, entries[first].key,
                      keep_part(splitter, buffer_str(&part)).hex, bytes);
        total_bytes += bytes;
    }
    return total_bytes;
}

// Gives each line its key. False at a bad one.
static bool find_keys(struct str text, struct entry *entries) {
    for (struct str line; str_next(&text, '\n', &line);) {
        struct entry *entry = entries;
        struct tree_line file;
        if (line.len == 0)
            continue;
        *entries++ = (struct entry){"-", line};
        if (!str_eat(&line, STR("file ")))
            continue;
        if (!tree_line_read(line, &file))
            return false;
        memcpy(entry->key, tree_key(str_after_last(file.path, '/')).hex, TREE_PREFIX_MAX_LEN);
    }
    return true;
}

struct split_tree tree_split(struct arena *arena, struct str text) {
    struct split_tree split = {.top = text};
    size_t count = 0, file_count = 0;
    for (struct str rest = text, line; str_next(&rest, '\n', &line);) {
        count += line.len > 0;
        file_count += str_starts(line, STR("file "));
    }
    if (file_count <= PART_MAX_FILES)
        return split;
    SCOPED(arena_release) struct arena scratch = {0};
    struct entry *entries = ARENA_NEW(&scratch, struct entry, count);
    if (!find_keys(text, entries))
        return split;
    array_sort(entries, count, sizeof(*entries), compare_entries);
    SCOPED(buffer_release) struct buffer top = {0};
    write_entries(&(struct splitter){arena, &split.parts}, entries, count, 0, &top);
    split.top = arena_copy(arena, buffer_str(&top));
    return split;
}
