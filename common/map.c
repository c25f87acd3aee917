#include "common/map.h"

#include "common/digest.h"

struct map_slot {
    uint32_t hash;
    uint32_t entry; // Index plus one; 0 is a free slot.
};

static struct map_slot *find_slot(const struct map *map, struct str key, uint32_t hash) {
    size_t mask = map->slot_count - 1;
    for (size_t i = hash & mask;; i = (i + 1) & mask) {
        struct map_slot *slot = &map->slots[i];
        if (slot->entry == 0 ||
            (slot->hash == hash && str_equal(map->entries.items[slot->entry - 1].key, key)))
            return slot;
    }
}

static void grow(struct arena *arena, struct map *map) {
    size_t count = map->slot_count > 0 ? map->slot_count * 2 : 8;
    struct map_slot *slots = ARENA_NEW(arena, struct map_slot, count);
    for (size_t old = 0; old < map->slot_count; old++) {
        if (map->slots[old].entry == 0)
            continue;
        size_t i = map->slots[old].hash & (count - 1);
        while (slots[i].entry != 0)
            i = (i + 1) & (count - 1);
        slots[i] = map->slots[old];
    }
    map->slots = slots;
    map->slot_count = count;
}

void *map_get(const struct map *map, struct str key) {
    if (map->slot_count == 0)
        return NULL;
    uint32_t entry = find_slot(map, key, (uint32_t)digest_short(key))->entry;
    return entry > 0 ? map->entries.items[entry - 1].value : NULL;
}

struct map_entry *map_entry(struct arena *arena, struct map *map, struct str key) {
    if (map->entries.count * 2 >= map->slot_count)
        grow(arena, map);
    uint32_t hash = (uint32_t)digest_short(key);
    struct map_slot *slot = find_slot(map, key, hash);
    if (slot->entry == 0) {
        VEC_PUSH(arena, &map->entries, (struct map_entry){arena_copy(arena, key), NULL});
        *slot = (struct map_slot){hash, (uint32_t)map->entries.count};
    }
    return &map->entries.items[slot->entry - 1];
}

bool map_add(struct arena *arena, struct map *map, struct str key) {
    struct map_entry *entry = map_entry(arena, map, key);
    bool added = !entry->value;
    if (added)
        entry->value = (void *)entry->key.ptr;
    return added;
}
