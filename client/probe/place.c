// Places: a test case is told from another by the call stack at which it starts or feeds threads.
#include "client/probe/provoke.h"

#include <unwind.h>

enum { FRAMES_MAX = 64, PLACES_MAX = 1 << 14, PROBES_MAX = 32 };

// The unwinder is linked in, with these in place of the two functions that TSan would intercept.
size_t __wrap_strlen(const char *text) {
    return chars_length(text);
}

int __wrap_pthread_once(int *is_done, void (*initialize)(void)) {
    if (!*is_done)
        initialize();
    *is_done = true;
    return 0;
}

// Weak, or a program with another libc could not load the probe.
__attribute__((weak)) int __real__dl_find_object(void *address, void *result);

int __wrap__dl_find_object(void *address, void *result) {
    return __real__dl_find_object(address, result);
}

struct walk {
    uintptr_t distinct[FRAMES_MAX];
    size_t distinct_count, frame_count;
    uint64_t hash;
};

// A return address counts once and in any order, so that recursion makes few places.
static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *state) {
    struct walk *walk = state;
    uintptr_t address = _Unwind_GetIP(context);
    size_t at = 0;
    while (at < walk->distinct_count && walk->distinct[at] != address)
        at++;
    if (at == walk->distinct_count) {
        walk->distinct[walk->distinct_count++] = address;
        walk->hash += random_mix(address);
    }
    return ++walk->frame_count < FRAMES_MAX ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static uint64_t hash_stack(void) {
    struct walk walk;
    walk.distinct_count = walk.frame_count = walk.hash = 0;
    _Unwind_Backtrace(add_frame, &walk);
    return walk.hash | 1;
}

// The unwinder sets itself up at its first use, which is thus before there are threads.
void place_start(void) {
    hash_stack();
}

uint32_t place_visit(void) {
    static struct {
        _Atomic uint64_t hash;
        atomic_uint visits;
    } places[PLACES_MAX];
    uint64_t hash = hash_stack();
    for (size_t i = 0; i < PROBES_MAX; i++) {
        size_t at = ((hash >> 1) + i) % PLACES_MAX;
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&places[at].hash, &found, hash) || found == hash)
            return places[at].visits++;
    }
    return UINT32_MAX;
}
