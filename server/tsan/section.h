// Section headers: telling them from other text, and reading their fields.
#pragma once

#include "server/tsan/report.h"

struct held_mutex {
    struct str id; // "M84".
    bool is_write;
};

// Each text borrows from the header, and is empty where the header has no such field.
struct section_fields {
    struct str operation; // Of an access: "read" or "write".
    bool is_atomic;
    uint64_t size_bytes;
    // Who accessed, locked or allocated; the subject of a thread section. "T1" or "main".
    struct str thread;
    struct str mutex;            // The subject of a mutex or lock section.
    VEC(struct held_mutex) held; // By an access, or while a lock was taken.
    str_vec cycle;               // The mutexes of a lock cycle, each once.
};

// The vectors live in `arena`.
struct section_fields section_read(struct arena *arena, const struct section *section);

// Of an access.
bool section_writes(const struct section *section);

// Whether `text` starts like a header that TSan is known to print, and of which kind.
bool section_recognize(struct str text, enum section_kind *kind);
// Where such a header starts in `text`, after a prefix or other output; or STR_NOWHERE.
size_t section_find(struct str text, enum section_kind *kind);
