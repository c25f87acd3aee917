// Places: a test case is told from another by the call stack at which it starts or feeds threads.
#include "client/probe/provoke.h"

#include <unwind.h>

enum { FRAMES_MAX = 64, PLACES_MAX = 1 << 14, PROBES_MAX = 32 };
enum { WALKS_IN_A_ROW = 128, STEPS_BETWEEN_WALKS = 2048 };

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

// A coroutine's stack may end in a made-up address, at which the unwinder would look for code. So a
// walk is left at the first address that is in no module.
static THREAD_LOCAL void **way_out;

int __wrap__dl_find_object(void *address, void *result) {
    int failure = __real__dl_find_object(address, result);
    if (failure && way_out)
        __builtin_longjmp(way_out, 1);
    return failure;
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

uint64_t place_here(void) {
    struct walk walk;
    walk.distinct_count = walk.frame_count = walk.hash = 0;
    void *jump[5];
    way_out = jump;
    if (__builtin_setjmp(jump) == 0)
        _Unwind_Backtrace(add_frame, &walk);
    way_out = NULL;
    return walk.hash | 1;
}

// The unwinder sets itself up at its first use, which is thus before there are threads.
void place_start(void) {
    place_here();
}

uint32_t place_visit(uint64_t place) {
    static struct {
        _Atomic uint64_t hash;
        atomic_uint visits;
    } places[PLACES_MAX];
    for (size_t i = 0; i < PROBES_MAX; i++) {
        size_t at = ((place >> 1) + i) % PLACES_MAX;
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&places[at].hash, &found, place) || found == place)
            return places[at].visits++;
    }
    return UINT32_MAX;
}

// A step at a depth that the recent ones did not have is the sign that a loop has ended.
bool place_may_differ(struct walks *walks) {
    uint32_t *last = &walks->last_steps[(uintptr_t)__builtin_frame_address(0) / 16 % DEPTHS_MAX];
    uint32_t step = ++walks->step_count;
    if (*last == 0 || step - *last > 2 * WALKS_IN_A_ROW)
        place_expect_more(walks);
    *last = step;
    if (walks->due == 0)
        return step % STEPS_BETWEEN_WALKS == 0;
    walks->due--;
    return true;
}

void place_expect_more(struct walks *walks) {
    walks->due = WALKS_IN_A_ROW;
}
