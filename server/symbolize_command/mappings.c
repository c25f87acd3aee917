#include "server/symbolize_command/mappings.h"

struct mapping {
    uint64_t start, size, offset;
};
typedef VEC(struct mapping) mapping_vec;

// Reads the number that ends at the first of `enders`, and drops both.
static bool eat_number(struct str *text, const char *enders, uint64_t *number) {
    str_eat(text, STR("0x"));
    size_t end = 0;
    while (end < text->len && !str_contains(str_from(enders), str_slice(*text, end, end + 1)))
        end++;
    struct str digits = str_slice(*text, 0, end);
    *text = str_slice(*text, end + 1, text->len);
    return str_to_u64(digits, 16, number);
}

// "PERF_RECORD_MMAP2 15/15: [0x55b2e4bbe000(0x1000) @ 0x1000 fe:00 1146 32140]: r-xp /src/hot"
void mappings_read_line(struct mappings *mappings, struct str line) {
    line = str_slice(line, str_find(line, STR("PERF_RECORD_MMAP")), line.len);
    line = str_slice(line, str_find(line, STR(": [")), line.len);
    struct mapping mapping;
    if (!str_eat(&line, STR(": [")) || !eat_number(&line, "(", &mapping.start) ||
        !eat_number(&line, ")", &mapping.size) || !str_eat(&line, STR(" @ ")) ||
        !eat_number(&line, " ]", &mapping.offset))
        return;
    struct str path = str_trim(str_slice(line, str_find(line, STR(" /")), line.len));
    struct map_entry *entry = map_entry(&mappings->arena, &mappings->by_path, path);
    if (!entry->value)
        entry->value = ARENA_NEW(&mappings->arena, mapping_vec, 1);
    VEC_PUSH(&mappings->arena, (mapping_vec *)entry->value, mapping);
}

bool mappings_find_offset(const struct mappings *mappings, struct str path, uint64_t address,
                          uint64_t *offset) {
    const mapping_vec *known = map_get(&mappings->by_path, path);
    for (size_t i = known ? known->count : 0; i-- > 0;) {
        if (address - known->items[i].start < known->items[i].size) {
            *offset = address - known->items[i].start + known->items[i].offset;
            return true;
        }
    }
    return false;
}
