// How long a delay lasts. A thread waits until the others are delayed too, or are blocked. That
// ends a turn, and the delayed threads go on one after another.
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
// A thread that loads an atomic this often does little else.
#define SPIN_NS 500
#define SYMBOLIZING_MAX_NS MILLISECONDS(3000)
#define POLL_MIN_NS MICROSECONDS(30)
#define POLL_MAX_NS MILLISECONDS(1)
#define QUEUE_POLL_NS MILLISECONDS(5)

struct wait {
    struct thread *self;
    int64_t began_ns, own_cpu_ns, process_cpu_ns, patience_ns;
    bool has_timed_out;
    bool was_idle; // It waited for something other than a thread's work.
    int known_count;
    // Of the first `known_count` threads, when the wait began.
    int64_t cpu_ns[THREADS_MAX];
    uint32_t load_counts[THREADS_MAX];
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
bool turns_include(struct thread *self) {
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

// Whether a thread that runs may soon be delayed too.
static bool may_arrive(const struct thread *thread, enum delay_state state) {
    if (state == DELAY_AT_END)
        return true;
    bool has_steps = thread->done_in_grant != grant.number;
    return thread->slow_in_grant != grant.number &&
           (has_steps || thread->may_own_lock || (state == DELAY_AFTER_LOOP && !thread->is_main));
}

// A thread that spins on an atomic is as good as blocked.
static bool is_spinning(const struct wait *wait, const struct thread *thread, int64_t used_ns) {
    uint32_t loads = thread->load_count - wait->load_counts[thread - threads->all];
    return used_ns > HEAD_START_NS && loads > used_ns / SPIN_NS;
}

// Patience is measured in the other thread's CPU time, so that a busy machine does not use it up.
static bool is_awaited(struct wait *wait, struct thread *other, int64_t patience_ns) {
    if (other->delay != DELAY_NONE || !may_arrive(other, wait->self->delay))
        return false;
    // Going on beside it could turn a lock-order inversion into a deadlock.
    if (other->may_own_lock)
        patience_ns = wait->patience_ns;
    enum activity activity = thread_activity(other);
    if (activity == ACTIVITY_SYMBOLIZING) {
        threads->symbolizing_ns = clock_now_ns();
        return true;
    }
    int64_t used_ns;
    if (activity == ACTIVITY_RUNNING)
        used_ns = thread_cpu_ns(other) - wait->cpu_ns[other - threads->all];
    else if (activity == ACTIVITY_SLEEPING && !thread_kind_is_runtime(other->kind))
        used_ns = clock_now_ns() - wait->began_ns;
    else
        return false;
    if (activity == ACTIVITY_RUNNING && is_spinning(wait, other, used_ns))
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
    for (; wait->known_count < threads->count; wait->known_count++) {
        struct thread *thread = &threads->all[wait->known_count];
        wait->cpu_ns[wait->known_count] = thread_cpu_ns(thread);
        wait->load_counts[wait->known_count] = thread->load_count;
    }
    for (int i = 0; i < wait->known_count; i++)
        if (is_awaited(wait, &threads->all[i], patience_ns))
            return true;
    return false;
}

static bool may_go(struct wait *wait) {
    struct thread *self = wait->self;
    atomic_uint *turn = &threads->turns[self->delay];
    // Domains start one by one, unless their atomics are unseen: the first might then order the
    // next.
    bool is_own_turn =
        self->delay == DELAY_AT_END || (self->delay == DELAY_AT_START && probe.precedes_tsan);
    bool ends_turn = is_own_turn || self->turn == *turn;
    int64_t patience_ns = ends_turn ? wait->patience_ns : HEAD_START_NS;
    int64_t cpu_ns = threads_cpu_ns(self);
    if (is_any_awaited(wait, patience_ns))
        return false;
    // A thread that ran meanwhile may have woken one that was already looked at.
    if (ends_turn && threads_cpu_ns(self) != cpu_ns && is_any_awaited(wait, patience_ns))
        return false;
    if (next_to_go() != self)
        return false;
    *turn += ends_turn && turns_include(self);
    return true;
}

static void begin_wait(struct wait *wait) {
    wait->began_ns = clock_now_ns();
    wait->own_cpu_ns = clock_own_cpu_ns();
    wait->process_cpu_ns = clock_process_cpu_ns();
    wait->known_count = wait->has_timed_out = wait->was_idle = 0;
}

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
        if (threads->symbolizing) {
            threads->symbolizing_ns = clock_now_ns();
            is_next = false;
        }
        if (threads->symbolizing_ns > wait->began_ns && clock_now_ns() < restart_until_ns)
            begin_wait(wait);
        if ((is_next && may_go(wait)) ||
            !sleep_within(wait, wakes, is_next ? poll_ns : QUEUE_POLL_NS))
            return;
        if (is_next && poll_ns < POLL_MAX_NS)
            poll_ns += poll_ns / 2;
    }
}

void turns_wait(struct thread *self, enum delay_state state, int64_t patience_ns) {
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
