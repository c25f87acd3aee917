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

#define DELAY_MAX_NS MILLISECONDS(150)
// Within a turn, the thread that went before needs only a head start.
#define HEAD_START_NS MICROSECONDS(300)
#define POLL_MIN_NS MICROSECONDS(30)
#define POLL_MAX_NS MILLISECONDS(1)
#define QUEUE_POLL_NS MILLISECONDS(5)
enum { END_PATIENCE_FACTOR = 3 };

struct wait {
    struct thread *self;
    int64_t began_ns, own_cpu_ns, patience_ns;
    bool has_timed_out;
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
        wait->has_timed_out = true;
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

// A domain that ends goes last: it stops the world, and has no access left to make.
static struct thread *next_to_go(void) {
    struct thread *next = first_delayed(DELAY_AT_STEP);
    return next ? next : first_delayed(DELAY_AT_END);
}

static void wake_next(const struct thread *self) {
    struct thread *next = next_to_go();
    if (next && next != self)
        wake(next);
}

// Patience is measured in the other thread's CPU time, so that a busy machine does not use it up.
static bool is_awaited(struct wait *wait, struct thread *other, int64_t patience_ns) {
    bool is_at_step = wait->self->delay == DELAY_AT_STEP;
    if (other->delay != DELAY_NONE || (is_at_step && other->slow_in_grant == grant.number))
        return false;
    enum activity activity = thread_activity(other);
    int64_t used_ns;
    if (activity == ACTIVITY_RUNNING)
        used_ns = thread_cpu_ns(other) - wait->cpu_ns[other - threads->all];
    else if (activity == ACTIVITY_SLEEPING && other->kind != THREAD_RUNTIME)
        used_ns = clock_now_ns() - wait->began_ns;
    else
        return false;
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
    bool ends_turn = self->delay == DELAY_AT_END || self->turn == threads->turn;
    int64_t patience_ns = ends_turn ? wait->patience_ns : HEAD_START_NS;
    int64_t cpu_ns = threads_cpu_ns(self);
    if (is_any_awaited(wait, patience_ns))
        return false;
    // A thread that ran meanwhile may have woken one that was already looked at.
    if (ends_turn && threads_cpu_ns(self) != cpu_ns && is_any_awaited(wait, patience_ns))
        return false;
    if (next_to_go() != self)
        return false;
    threads->turn += ends_turn;
    return true;
}

static void wait_for_turn(struct wait *wait) {
    for (int64_t poll_ns = POLL_MIN_NS;;) {
        uint32_t wakes = wait->self->wakes;
        bool is_next = next_to_go() == wait->self;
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
    wait.began_ns = clock_now_ns();
    wait.own_cpu_ns = clock_own_cpu_ns();
    wait.patience_ns = patience_ns;
    wait.known_count = wait.has_timed_out = 0;
    self->slow_in_grant = 0;
    self->turn = threads->turn;
    self->delay = state;
    wake_next(self);
    wait_for_turn(&wait);
    self->delay = DELAY_NONE;
    wake_next(self);

    // Before its first step and after its last, a thread waits for work that had to be done anyway.
    bool is_free = !wait.has_timed_out && (state == DELAY_AT_END || self->delay_count == 0);
    if (is_free)
        budget_charge(clock_own_cpu_ns() - wait.own_cpu_ns + POLL_MIN_NS);
    else
        budget_charge_since(wait.began_ns);
    self->delay_count++;
    probe.record->has_delayed = true;
}

// The main thread waits once, for the threads that it has started, and then keeps its usual lead.
// Where a pool takes work without locks, it might do all of that work itself, so there it waits
// too.
static bool takes_delay(struct thread *self, enum step step) {
    if (self->grant != grant.number) {
        self->grant = grant.number;
        self->steps_left = grant.steps;
        self->pass_quarters = grant.is_uneven ? (uint32_t)(random_next() % 5) : 0;
    }
    if (self->steps_left == 0 || grant.left_ns <= 0)
        return false;
    bool keeps_lead = self->is_main && self->delay_count > 0 && !grant.is_uneven &&
                      !(step == STEP_ATOMIC && grant.is_for_pool);
    if (keeps_lead)
        return false;
    self->steps_left--;
    // With a lock in hand, a delay could turn a lock-order inversion into a deadlock.
    return random_next() % 4 >= self->pass_quarters && !locks_are_owned();
}

// A signal handler may take a lock while its thread is in here.
static THREAD_LOCAL bool is_inside;

static bool enter(const struct thread *self) {
    if (!self || self->kind == THREAD_RUNTIME || is_inside || !probe.record->is_provoked)
        return false;
    is_inside = true;
    return true;
}

void delay_at_spawn(struct thread *self) {
    if (!enter(self))
        return;
    budget_at_spawn();
    if (self->is_main)
        self->delay_count = 0;
    is_inside = false;
}

void delay_at_step(struct thread *self, enum step step) {
    if (!enter(self))
        return;
    int errno_before = errno;
    if (self->is_main && step == STEP_LOCK)
        budget_at_lock();
    if (takes_delay(self, step))
        delay(self, DELAY_AT_STEP, grant.patience_ns);
    errno = errno_before;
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
