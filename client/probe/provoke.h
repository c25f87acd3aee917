// Provoking: threads are delayed before they synchronize, so that accesses which an unrelated lock
// would have ordered happen side by side. docs/provoking.md has the method and its limits.
//
// Nothing here may call a function that TSan intercepts, or TSan would see an ordering in it.
#pragma once

#include "client/probe/probe.h"

#include <stdatomic.h>

#define MICROSECONDS(count) ((count) * (int64_t)1000)
#define MILLISECONDS(count) ((count) * (int64_t)1000000)

// ocaml.c

enum thread_kind {
    THREAD_C,
    THREAD_OCAML,   // A domain or a system thread.
    THREAD_RUNTIME, // The OCaml runtime's own, which runs none of the program's code.
};

typedef void *thread_routine(void *);

// Finds the OCaml runtime, if the program has one.
void ocaml_start(void);
bool ocaml_is_present(void);
enum thread_kind ocaml_thread_kind(thread_routine *routine);
// Whether the code at `address` is that of an operation of OCaml's Atomic.
bool ocaml_is_atomic(const void *address);

// threads.c

enum { THREADS_MAX = 512, TID_FREE = 0, TID_STARTING = -1 };

enum delay_state { DELAY_NONE, DELAY_AT_STEP, DELAY_AT_END };

struct thread {
    atomic_int tid;
    enum thread_kind kind;
    bool is_main;
    thread_routine *routine;
    void *argument;
    void *signal_stack;

    uint64_t rank; // Of delayed threads, the lowest goes first.
    _Atomic enum delay_state delay;
    atomic_uint turn;          // In which its delay began.
    atomic_uint wakes;         // A futex.
    atomic_uint slow_in_grant; // Others gave up waiting for it under this grant.

    // Only the thread itself uses these.
    uint32_t grant, steps_left, delay_count;
    uint32_t pass_quarters; // How many of four steps it takes with no delay.
};

// The kernel zeroes this in a fork, whose other threads are gone.
struct threads {
    atomic_int pid; // 0 until the process has started a thread.
    atomic_int count;
    atomic_bool has_unlisted;
    atomic_uint turn;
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
    ACTIVITY_RUNNING,  // Or ready to.
    ACTIVITY_SLEEPING, // Or not known.
    ACTIVITY_WAITING,  // For input, another process or a timeout.
    ACTIVITY_BLOCKED,  // Until another thread of the process wakes it.
    ACTIVITY_ENDED,
};

int64_t clock_now_ns(void);
int64_t clock_own_cpu_ns(void);
// Negative if the thread has ended, and then its entry is free again.
int64_t thread_cpu_ns(struct thread *thread);
enum activity thread_activity(struct thread *thread);
// Grows whenever a thread other than `self` runs, delayed ones aside.
int64_t threads_cpu_ns(const struct thread *self);

// place.c

void place_start(void);
// Counts a visit to the calling thread's call stack, and returns the number of earlier ones.
uint32_t place_visit(void);

// budget.c

// The leave to delay threads, given at a place. A later grant replaces it.
struct grant {
    atomic_uint number;
    atomic_uint steps;           // For each thread.
    _Atomic int64_t patience_ns; // How long a delayed thread lets another one run.
    _Atomic int64_t left_ns;
    atomic_bool is_uneven;   // Threads skip delays at random, and so fall out of step.
    atomic_bool is_for_pool; // The threads were there before the place was reached.
};
extern struct grant grant;

void budget_start(void);
void budget_at_spawn(void);
// For the main thread, which is the one that hands a pool its work.
void budget_at_lock(void);
void budget_charge(int64_t cost_ns);
// Time in which several threads were delayed is charged once.
void budget_charge_since(int64_t began_ns);
uint64_t random_mix(uint64_t value);
uint64_t random_next(void);

// locks.c

bool locks_are_owned(void);

// delay.c

enum step { STEP_LOCK, STEP_ATOMIC };

void delay_at_spawn(struct thread *self);
void delay_at_step(struct thread *self, enum step step);
// For a domain that has run all of its code.
void delay_at_end(void);
