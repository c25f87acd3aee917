// Arenas: memory that is freed all at once, and vectors that grow inside it.
// A zeroed arena is ready. It belongs to one thread at a time. Running out of memory aborts.
#pragma once

#include "common/attributes.h"
#include "common/str.h"

struct arena {
    struct arena_block *blocks;
    char *next;
    size_t left_bytes;
    size_t total_bytes; // Taken from malloc so far: what a limit on memory looks at.
};

// Frees everything and leaves the arena ready again.
void arena_release(struct arena *arena);
// Zeroed memory for `count` items. Never NULL.
__attribute__((returns_nonnull)) void *arena_alloc(struct arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

// Both results are followed by a NUL, so `.ptr` is also a C string.
struct str arena_copy(struct arena *arena, struct str text);
PRINTF(2) struct str arena_format(struct arena *arena, const char *format, ...);

// Aborts if an allocation gave NULL; otherwise returns it.
__attribute__((returns_nonnull)) void *allocated(void *memory);

// A zeroed vector is empty. Pushing may move the items.
#define VEC(type)                                                                                  \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }
#define VEC_PUSH(arena, vec, ...)                                                                  \
    do {                                                                                           \
        if ((vec)->count == (vec)->capacity)                                                       \
            (vec)->items = arena_grow(arena, (vec)->items, &(vec)->capacity,                       \
                                      sizeof(__typeof__(*(vec)->items)));                          \
        (vec)->items[(vec)->count] = (__VA_ARGS__);                                                \
        (vec)->count++;                                                                            \
    } while (0)
// Declares `item` as a pointer to each item in turn.
#define VEC_EACH(item, vec)                                                                        \
    for (__typeof__(&*(vec)->items) item = (vec)->items;                                           \
         (item) && (item) < (vec)->items + (vec)->count; (item)++)
#define VEC_SORT(vec, compare)                                                                     \
    array_sort((vec)->items, (vec)->count, sizeof(__typeof__(*(vec)->items)), compare)

typedef VEC(struct str) str_vec;
typedef VEC(int64_t) id_vec;

// Copies a full array to one of twice the capacity.
__attribute__((returns_nonnull)) void *arena_grow(struct arena *arena, const void *items,
                                                  size_t *capacity, size_t size);
// qsort, but an empty array may be NULL.
void array_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));
// Bytewise.
void texts_sort(str_vec *texts);
bool texts_contain(const str_vec *texts, struct str text);
// Adds a copy of `text`, unless it is there.
void texts_add_once(struct arena *arena, str_vec *texts, struct str text);
