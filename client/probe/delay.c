// Which steps a thread is delayed at. A step is a lock or an atomic update, which may order what
// the thread has just done before what another does next.
#include "client/probe/provoke.h"

#include <errno.h>

// The main thread goes first in a turn, as it would without delays, except now and then.
enum { FOLLOWS_ONE_IN = 8 };

// The first such place is that of the loop which used up the steps.
static bool has_left_loop(struct thread *self) {
    uint64_t place = self->late_count < LATE_PLACES_MAX ? budget_find_place(self) : 0;
    if (!place)
        return false;
    for (uint32_t i = 0; i < self->late_count; i++)
        if (self->late_places[i] == place)
            return false;
    self->late_places[self->late_count++] = place;
    place_expect_more(&self->walks);
    return self->late_count > 1;
}

static void take_grant(struct thread *self) {
    self->grant = grant.number;
    self->steps_left = grant.steps;
    self->late_count = 0;
    self->pass_quarters = grant.is_uneven ? (uint32_t)(random_next() % 5) : 0;
}

static enum delay_state choose_delay(struct thread *self) {
    if (self->grant != grant.number)
        take_grant(self);
    if (grant.left_ns <= 0)
        return DELAY_NONE;
    enum delay_state state = DELAY_AT_STEP;
    if (self->steps_left > 0) {
        if (--self->steps_left == 0) {
            self->done_in_grant = self->grant;
            if (!self->is_main)
                grant.is_used_up = true;
        }
    } else if (!self->is_main && has_left_loop(self)) {
        state = DELAY_AFTER_LOOP;
    } else {
        return DELAY_NONE;
    }
    if (self->is_main &&
        (self->delay_count > 0 ? !turns_include(self) : threads_count_others(self) == 0))
        return DELAY_NONE;
    if (random_next() % 4 < self->pass_quarters)
        return DELAY_NONE;
    // With a lock in hand, a delay could turn a lock-order inversion into a deadlock.
    return locks_are_owned() ? DELAY_NONE : state;
}

// A signal handler may take a lock while its thread is in here.
static THREAD_LOCAL bool is_inside;

static bool enter(const struct thread *self) {
    if (!self || thread_kind_is_runtime(self->kind) || is_inside || !probe.record->is_provoked)
        return false;
    is_inside = true;
    return true;
}

void delay_at_spawn(struct thread *self) {
    if (!enter(self))
        return;
    budget_at_spawn();
    if (self->is_main) {
        self->delay_count = 0;
        self->is_worker = false;
        bool follows = random_next() % FOLLOWS_ONE_IN == 0 && threads_count_others(self) == 0;
        self->rank = follows ? UINT64_MAX : 0;
    }
    is_inside = false;
}

void delay_at_step(struct thread *self, const volatile void *lock) {
    if (!enter(self))
        return;
    int errno_before = errno;
    // Under a scheduler with effects, the next test case may begin on a worker.
    bool has_no_delays_left =
        self->grant == grant.number && (grant.left_ns <= 0 || self->late_count == LATE_PLACES_MAX);
    if (self->is_main || has_no_delays_left)
        budget_at_step(self);
    self->is_at_lock = lock;
    if (lock)
        atomic_store_explicit(&self->latest_lock, (uintptr_t)lock, memory_order_relaxed);
    enum delay_state state = choose_delay(self);
    if (state != DELAY_NONE)
        turns_wait(self, state, grant.patience_ns);
    errno = errno_before;
    is_inside = false;
}

// Starting a domain takes the runtime's locks, and would order it after what another has done.
void delay_at_start(void) {
    struct thread *self = threads_self();
    if (!enter(self))
        return;
    if (grant.left_ns > 0 && !self->is_main)
        turns_wait(self, DELAY_AT_START, grant.start_patience_ns);
    is_inside = false;
}

void delay_at_end(void) {
    struct thread *self = threads_self();
    if (!enter(self))
        return;
    int errno_before = errno;
    if (grant.left_ns > 0 && !self->is_main)
        turns_wait(self, DELAY_AT_END, grant.end_patience_ns);
    errno = errno_before;
    // It stays inside: the locks that it takes from here on are the runtime's.
}
