// Delays. A step is a lock or an atomic update, which may order what the thread has just done
// before what another does next. A thread waits before a step until the others have reached one of
// theirs or are blocked. That ends a turn, and the delayed threads go on one after another.
//
// No thread depends on another to end its delay: each has a deadline.
#include "client/probe/provoke.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define DELAY_MAX_NS MILLISECONDS(300)
// Within a turn, the thread that went before needs only a head start.
#define HEAD_START_NS MICROSECONDS(300)
#define SYMBOLIZING_MAX_NS MILLISECONDS(3000)
#define POLL_MIN_NS MICROSECONDS(30)
#define POLL_MAX_NS MILLISECONDS(1)
#define QUEUE_POLL_NS MILLISECONDS(5)
enum {
    END_PATIENCE_FACTOR = 3,
    // The main thread goes first in a turn, as it would without delays, except now and then.
    FOLLOWS_ONE_IN = 8,
};

struct wait {
    struct thread *self;
    int64_t began_ns, own_cpu_ns, process_cpu_ns, patience_ns;
    bool has_timed_out;
    bool was_idle; // It waited for something other than a thread's work.
    int known_count;
    int64_t cpu_ns[THREADS_MAX]; // Of the first `known_count` threads, when the wait began.
};

static void wake(struct thread *thread) {
    thread->wakes++;
    syscall(SYS_futex, &thread->wakes, FUTEX_WAKE_PRIVATE, 1);
}

// False at the deadline, and after a signal, whose handler TSan runs only once the thread goes on.
static bool sleep_within(struct wait *wait, uint32_t wakes, int64_t duration_ns) {
    if (clock_now_ns() - wait->began_ns > DELAY_MAX_NS) {
        wait->has_timed_out = wait->was_idle = true;
        return false;
    }
    struct timespec timeout = {.tv_nsec = duration_ns};
    return syscall(SYS_futex, &wait->self->wakes, FUTEX_WAIT_PRIVATE, wakes, &timeout) == 0 ||
           errno != EINTR;
}

static struct thread *first_delayed(enum delay_state state) {
    struct thread *first = NULL;
    THREADS_EACH (thread)
        if (thread->delay == state && (!first || thread->turn < first->turn ||
                                       (thread->turn == first->turn && thread->rank < first->rank)))
            first = thread;
    return first;
}

// How many other threads took last the lock that this one did.
static int count_sharers(const struct thread *self) {
    int count = 0;
    THREADS_EACH (thread)
        count += thread != self && thread->tid > 0 && thread->latest_lock == self->latest_lock;
    return self->latest_lock ? count : 0;
}

// The main thread waits once for the threads that it has started. Then it keeps its usual lead, so
// that it starts all workers, and hands out all work, before they finish any. It takes turns with
// them only where it seems to be a worker itself: it shares a lock with the only other thread, or
// the others take work without a lock, and it might do all of that work alone.
static bool takes_turns(struct thread *self) {
    if (!self->is_main || self->is_worker || grant.is_uneven)
        return true;
    if (threads_count_others(self) > 1)
        return !self->is_at_lock && count_sharers(self) < 2;
    self->is_worker = self->is_at_lock && count_sharers(self) > 0;
    return self->is_worker;
}

static struct thread *next_to_go(void) {
    struct thread *next = NULL;
    for (enum delay_state state = DELAY_NONE + 1; !next && state < DELAY_STATE_COUNT; state++)
        next = first_delayed(state);
    return next;
}

static void wake_next(const struct thread *self) {
    struct thread *next = next_to_go();
    if (next && next != self)
        wake(next);
}

// Patience is measured in the other thread's CPU time, so that a busy machine does not use it up.
static bool is_awaited(struct wait *wait, struct thread *other, int64_t patience_ns) {
    bool is_at_end = wait->self->delay == DELAY_AT_END;
    if (other->delay != DELAY_NONE || (!is_at_end && other->slow_in_grant == grant.number))
        return false;
    // Going on beside it could turn a lock-order inversion into a deadlock.
    if (other->may_own_lock)
        patience_ns = wait->patience_ns;
    enum activity activity = thread_activity(other);
    int64_t used_ns;
    if (activity == ACTIVITY_RUNNING)
        used_ns = thread_cpu_ns(other) - wait->cpu_ns[other - threads->all];
    else if (activity == ACTIVITY_SLEEPING && !thread_kind_is_runtime(other->kind))
        used_ns = clock_now_ns() - wait->began_ns;
    else
        return false;
    wait->was_idle |= activity == ACTIVITY_SLEEPING;
    if (used_ns < patience_ns)
        return true;
    if (patience_ns >= wait->patience_ns) {
        other->slow_in_grant = grant.number;
        wait->has_timed_out = true;
    }
    return false;
}

static bool is_any_awaited(struct wait *wait, int64_t patience_ns) {
    for (; wait->known_count < threads->count; wait->known_count++)
        wait->cpu_ns[wait->known_count] = thread_cpu_ns(&threads->all[wait->known_count]);
    for (int i = 0; i < wait->known_count; i++)
        if (is_awaited(wait, &threads->all[i], patience_ns))
            return true;
    return false;
}

static bool may_go(struct wait *wait) {
    struct thread *self = wait->self;
    atomic_uint *turn = &threads->turns[self->delay];
    bool ends_turn =
        self->delay == DELAY_AT_START || self->delay == DELAY_AT_END || self->turn == *turn;
    int64_t patience_ns = ends_turn ? wait->patience_ns : HEAD_START_NS;
    int64_t cpu_ns = threads_cpu_ns(self);
    if (is_any_awaited(wait, patience_ns))
        return false;
    // A thread that ran meanwhile may have woken one that was already looked at.
    if (ends_turn && threads_cpu_ns(self) != cpu_ns && is_any_awaited(wait, patience_ns))
        return false;
    if (next_to_go() != self)
        return false;
    *turn += ends_turn && takes_turns(self);
    return true;
}

static void begin_wait(struct wait *wait) {
    wait->began_ns = clock_now_ns();
    wait->own_cpu_ns = clock_own_cpu_ns();
    wait->process_cpu_ns = clock_process_cpu_ns();
    wait->known_count = wait->has_timed_out = wait->was_idle = 0;
}

// Time spent waiting for a core is not charged, or a busy machine would use the budget up.
static void charge_wait(const struct wait *wait, bool is_for_needed_work) {
    if (is_for_needed_work && !wait->has_timed_out)
        budget_charge(clock_own_cpu_ns() - wait->own_cpu_ns + POLL_MIN_NS);
    else if (wait->was_idle)
        budget_charge_since(wait->began_ns, INT64_MAX);
    else
        budget_charge_since(wait->began_ns,
                            clock_process_cpu_ns() - wait->process_cpu_ns + POLL_MIN_NS);
}

static void wait_for_turn(struct wait *wait) {
    int64_t restart_until_ns = wait->began_ns + SYMBOLIZING_MAX_NS;
    for (int64_t poll_ns = POLL_MIN_NS;;) {
        uint32_t wakes = wait->self->wakes;
        bool is_next = next_to_go() == wait->self;
        if (threads->symbolizing && clock_now_ns() < restart_until_ns) {
            begin_wait(wait);
            is_next = false;
        }
        if ((is_next && may_go(wait)) ||
            !sleep_within(wait, wakes, is_next ? poll_ns : QUEUE_POLL_NS))
            return;
        if (is_next && poll_ns < POLL_MAX_NS)
            poll_ns += poll_ns / 2;
    }
}

static void delay(struct thread *self, enum delay_state state, int64_t patience_ns) {
    struct wait wait;
    wait.self = self;
    wait.patience_ns = patience_ns;
    begin_wait(&wait);
    self->slow_in_grant = 0;
    self->turn = threads->turns[state];
    self->delay = state;
    wake_next(self);
    wait_for_turn(&wait);
    self->delay = DELAY_NONE;
    wake_next(self);

    // Before its first step and after its last, a thread waits for work that had to be done anyway.
    charge_wait(&wait, state == DELAY_AT_END || self->delay_count == 0);
    self->delay_count += state != DELAY_AT_START;
    probe.record->has_delayed = true;
}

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
        if (--self->steps_left == 0 && !self->is_main)
            grant.is_used_up = true;
    } else if (!self->is_main && has_left_loop(self)) {
        state = DELAY_AFTER_LOOP;
    } else {
        return DELAY_NONE;
    }
    if (self->is_main &&
        (self->delay_count > 0 ? !takes_turns(self) : threads_count_others(self) == 0))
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
        bool follows = threads_count_others(self) == 0 && random_next() % FOLLOWS_ONE_IN == 0;
        self->rank = follows ? UINT64_MAX : 0;
    }
    is_inside = false;
}

void delay_at_step(struct thread *self, const volatile void *lock) {
    if (!enter(self))
        return;
    int errno_before = errno;
    if (self->is_main)
        budget_at_step(self);
    self->is_at_lock = lock;
    if (lock)
        atomic_store_explicit(&self->latest_lock, (uintptr_t)lock, memory_order_relaxed);
    enum delay_state state = choose_delay(self);
    if (state != DELAY_NONE)
        delay(self, state, grant.patience_ns);
    errno = errno_before;
    is_inside = false;
}

// Starting a domain takes the runtime's locks, and would order it after what another has done.
void delay_at_start(void) {
    struct thread *self = threads_self();
    if (!enter(self))
        return;
    if (grant.left_ns > 0 && !self->is_main)
        delay(self, DELAY_AT_START, grant.patience_ns);
    is_inside = false;
}

void delay_at_end(void) {
    struct thread *self = threads_self();
    if (!enter(self))
        return;
    int errno_before = errno;
    if (grant.left_ns > 0 && !self->is_main)
        delay(self, DELAY_AT_END, END_PATIENCE_FACTOR * grant.patience_ns);
    errno = errno_before;
    // It stays inside: the locks that it takes from here on are the runtime's.
}
