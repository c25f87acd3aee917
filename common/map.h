// A hash table from bytes to pointers, in an arena. A zeroed map is empty. Nothing is removed.
#pragma once

#include "common/arena.h"

struct map_entry {
    struct str key; // A copy in the arena, followed by a NUL.
    void *value;
};

struct map {
    VEC(struct map_entry) entries; // In the order of insertion.
    struct map_slot *slots;
    size_t slot_count;
};

// The bytes of a variable as a key. A struct used so must have no padding.
#define MAP_KEY(variable) ((struct str){(const char *)&(variable), sizeof(__typeof__(variable))})
#define MAP_EACH(entry, map) VEC_EACH (entry, &(map)->entries)

// NULL if the key is not there.
void *map_get(const struct map *map, struct str key);
// Finds the entry, or adds it with a NULL value. The pointer is valid until the next addition.
struct map_entry *map_entry(struct arena *arena, struct map *map, struct str key);
// Uses the map as a set. True if the key was not there yet.
bool map_add(struct arena *arena, struct map *map, struct str key);
