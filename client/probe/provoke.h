// Provoking: threads are delayed before they synchronize, so that accesses which an unrelated lock
// would have ordered happen side by side. docs/provoking.md has the method and its limits.
//
// Nothing here may call a function that TSan intercepts, or TSan would see an ordering in it.
#pragma once

#include "client/probe/probe.h"

#include <stdatomic.h>
#include <time.h>

#define MICROSECONDS(count) ((count) * (int64_t)1000)
#define MILLISECONDS(count) ((count) * (int64_t)1000000)

// ocaml.c

enum thread_kind {
    THREAD_C,
    THREAD_OCAML, // A domain or a system thread.
    // The OCaml runtime's own, which run none of the program's code.
    THREAD_BACKUP,
    THREAD_TICK,
};

static inline bool thread_kind_is_runtime(enum thread_kind kind) {
    return kind == THREAD_BACKUP || kind == THREAD_TICK;
}

typedef void *thread_routine(void *);

// Finds the OCaml runtime, if the program has one.
void ocaml_start(void);
bool ocaml_is_present(void);
enum thread_kind ocaml_thread_kind(thread_routine *routine);
// Whether the code at `address` updates an atomic on the program's behalf.
bool ocaml_is_atomic(const void *address);
// Whether the runtime suppresses every lock-order inversion that involves pthread_mutex_lock.
bool ocaml_hides_lock_order(void);

// place.c

enum { DEPTHS_MAX = 61 };

// A walk of the stack is too slow for every step of a loop, so a thread chooses when to take one.
struct walks {
    uint32_t step_count;
    uint32_t due;                    // At so many of its next steps.
    uint32_t last_steps[DEPTHS_MAX]; // The latest at each depth of the stack.
};

void place_start(void);
// The calling thread's call stack. Never 0.
uint64_t place_here(void);
// Counts a visit to the place, and returns the number of earlier ones.
uint32_t place_visit(uint64_t place);
// Counts a step of the calling thread's. True if it may well be at another place than those before.
bool place_may_differ(struct walks *walks);
// Tells that the thread is at a new place, where more are likely to follow.
void place_expect_more(struct walks *walks);

// threads.c

enum { THREADS_MAX = 512, LATE_PLACES_MAX = 8, TID_FREE = 0, TID_STARTING = -1 };

// Of the delayed threads, those in an earlier state go first.
enum delay_state {
    DELAY_NONE,
    DELAY_AT_START, // A domain that has run none of its code.
    DELAY_AT_STEP,
    DELAY_AFTER_LOOP, // At a new place, when its steps are used up.
    DELAY_AT_END,     // A domain that has run all of its code, and will stop the world.
    DELAY_STATE_COUNT,
};

struct thread {
    atomic_int tid;
    enum thread_kind kind;
    bool is_main;
    thread_routine *routine;
    void *argument;
    void *signal_stack;

    uint64_t rank; // Of delayed threads, the lowest goes first.
    _Atomic enum delay_state delay;
    _Atomic uintptr_t latest_lock;
    atomic_bool may_own_lock;
    atomic_uint load_count;    // Of atomics.
    atomic_uint turn;          // In which its delay began.
    atomic_uint wakes;         // A futex.
    atomic_uint grant;         // Under which it took its latest step.
    atomic_uint slow_in_grant; // Others gave up waiting for it under this grant.
    atomic_uint done_in_grant; // It has taken all its steps of this grant.

    // Only the thread itself uses these.
    uint32_t steps_left, delay_count;
    uint32_t pass_quarters; // How many of four steps it takes with no delay.
    bool is_at_lock;        // And not at an atomic update.
    bool is_worker;         // The main thread, until its next spawn.
    uint32_t late_count;
    uint64_t late_places[LATE_PLACES_MAX]; // Where it has been since its steps were used up.
    struct walks walks;
};

struct threads {
    atomic_int pid; // 0 until the process has started a thread.
    atomic_int count;
    atomic_bool has_unlisted;
    atomic_int symbolizing;         // Threads in which TSan reads debug information.
    _Atomic int64_t symbolizing_ns; // When one was last found at that.
    atomic_uint turns[DELAY_STATE_COUNT];
    struct thread all[THREADS_MAX];
};
// NULL in a program without TSan, and in the toolchain.
extern struct threads *threads;

#define THREADS_EACH(name)                                                                         \
    for (struct thread *name = threads->all; name < threads->all + threads->count; name++)

// NULL if the calling thread is not listed.
struct thread *threads_self(void);

// activity.c

enum activity {
    ACTIVITY_RUNNING,     // Or ready to.
    ACTIVITY_SLEEPING,    // Or not known.
    ACTIVITY_WAITING,     // For input, another process or a timeout.
    ACTIVITY_BLOCKED,     // Until another thread of the process wakes it.
    ACTIVITY_SYMBOLIZING, // TSan waits for its symbolizer.
    ACTIVITY_ENDED,
};

int64_t clock_now_ns(void);
int64_t clock_own_cpu_ns(void);
int64_t clock_process_cpu_ns(void);
// Negative if the thread has ended, and then its entry is free again.
int64_t thread_cpu_ns(struct thread *thread);
enum activity thread_activity(struct thread *thread);
// How many of the program's own threads live, besides `self`.
int threads_count_others(const struct thread *self);
// Grows whenever a thread other than `self` runs, delayed ones aside.
int64_t threads_cpu_ns(const struct thread *self);

// symbolizer.c

void symbolizer_start(void);
// Whether the code at `address` is in the module that has TSan.
bool symbolizer_is_in_tsan(uintptr_t address);

// budget.c

// The leave to delay threads, given at a place. A later grant replaces it.
struct grant {
    atomic_uint number;
    atomic_uint steps;           // For each thread.
    _Atomic int64_t patience_ns; // How long a delayed thread lets another one run.
    _Atomic int64_t start_patience_ns, end_patience_ns; // The same, at the ends of a domain.
    _Atomic int64_t left_ns;
    atomic_bool is_uneven;  // Threads skip delays at random, and so fall out of step.
    atomic_bool is_used_up; // A worker has taken all of its steps.
};
extern struct grant grant;

void budget_start(void);
void budget_at_spawn(void);
// For a thread that may be about to hand a pool some work.
void budget_at_step(struct thread *self);
// Where the thread is, or 0 if that is not worth the time to find out.
uint64_t budget_find_place(struct thread *self);
void budget_charge(int64_t cost_ns);
// Time in which several threads were delayed is charged once. What passes `busy_ns` was spent
// waiting for a core.
void budget_charge_since(int64_t began_ns, int64_t busy_ns);
uint64_t random_mix(uint64_t value);
uint64_t random_next(void);

// locks.c

bool locks_are_owned(void);
// A deadline that never comes.
extern const struct timespec locks_never;

// turns.c

// False while the main thread is to keep its lead over the others.
bool turns_include(struct thread *self);
// Delays the calling thread, and charges the budget. `patience_ns` is as in a grant.
void turns_wait(struct thread *self, enum delay_state state, int64_t patience_ns);

// delay.c

void delay_at_spawn(struct thread *self);
// `lock` is NULL for an atomic update.
void delay_at_step(struct thread *self, const volatile void *lock);
// For domains.
void delay_at_start(void);
void delay_at_end(void);
