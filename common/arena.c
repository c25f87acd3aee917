#include "common/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// To AddressSanitizer a block is one object. So all of it is poisoned but the arena's own objects,
// and a gap follows each of them.
#ifdef HAS_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
enum { GAP_BYTES = 8 };
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes) ((void)0)
enum { GAP_BYTES = 0 };
#endif

enum {
    BLOCK_MIN_BYTES = 8 << 10,
    BLOCK_MAX_BYTES = 1 << 20,
    ALIGNMENT = alignof(uint64_t),
};

struct arena_block {
    struct arena_block *next;
    alignas(ALIGNMENT) char bytes[];
};

void *allocated(void *memory) {
    if (!memory) {
        (void)fputs("racebook: out of memory\n", stderr);
        abort();
    }
    return memory;
}

void arena_release(struct arena *arena) {
    while (arena->blocks) {
        struct arena_block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
    *arena = (struct arena){0};
}

static char *add_block(struct arena *arena, size_t bytes) {
    struct arena_block *block = allocated(calloc(1, sizeof(*block) + bytes));
    block->next = arena->blocks;
    arena->blocks = block;
    arena->total_bytes += bytes;
    ASAN_POISON_MEMORY_REGION(block->bytes, bytes);
    return block->bytes;
}

static char *take_bytes(struct arena *arena, size_t bytes) {
    if (bytes > arena->left_bytes) {
        size_t block_bytes = arena->total_bytes / 2 + BLOCK_MIN_BYTES;
        if (block_bytes > BLOCK_MAX_BYTES)
            block_bytes = BLOCK_MAX_BYTES;
        // A large item gets its own block, so that the rest of the current one is not lost.
        if (bytes > block_bytes / 4)
            return add_block(arena, bytes);
        arena->next = add_block(arena, block_bytes);
        arena->left_bytes = block_bytes;
    }
    char *memory = arena->next;
    arena->next += bytes;
    arena->left_bytes -= bytes;
    return memory;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        return allocated(NULL);
    size_t aligned = bytes == 0 ? ALIGNMENT : (bytes + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    char *memory = take_bytes(arena, aligned + GAP_BYTES);
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    return memory;
}

struct str arena_copy(struct arena *arena, struct str text) {
    char *copy = arena_alloc(arena, text.len + 1, 1);
    if (text.len > 0)
        memcpy(copy, text.ptr, text.len);
    return (struct str){copy, text.len};
}

struct str arena_format(struct arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    struct str copy =
        arena_copy(arena, (struct str){allocated(length < 0 ? NULL : text), (size_t)length});
    free(text);
    return copy;
}

void *arena_grow(struct arena *arena, const void *items, size_t *capacity, size_t size) {
    size_t count = *capacity;
    *capacity = count > 0 ? count * 2 : 2;
    void *larger = arena_alloc(arena, *capacity, size);
    if (count > 0)
        memcpy(larger, items, count * size);
    return larger;
}

void array_sort(void *items, size_t count, size_t size,
                int (*compare)(const void *, const void *)) {
    if (count > 1)
        qsort(items, count, size, compare);
}

static int compare_texts(const void *a, const void *b) {
    return str_compare(*(const struct str *)a, *(const struct str *)b);
}

void texts_sort(str_vec *texts) {
    VEC_SORT(texts, compare_texts);
}

bool texts_contain(const str_vec *texts, struct str text) {
    VEC_EACH (item, texts)
        if (str_equal(*item, text))
            return true;
    return false;
}

void texts_add_once(struct arena *arena, str_vec *texts, struct str text) {
    if (!texts_contain(texts, text))
        VEC_PUSH(arena, texts, arena_copy(arena, text));
}
