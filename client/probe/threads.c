// The list of the program's threads. An entry is freed by whoever notices that its thread is gone.
#include "client/probe/next.h"
#include "client/probe/provoke.h"

#include <errno.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

// What glibc's pthread_atfork calls. Weak, or a program with another libc could not load the probe.
__attribute__((weak)) int __register_atfork(void (*before)(void), void (*in_parent)(void),
                                            void (*in_child)(void), void *library);

struct threads *threads;

static THREAD_LOCAL struct thread *own_entry;
static THREAD_LOCAL int own_tid;

// In a fork, whose other threads are gone.
static void forget_threads(void) {
    THREADS_EACH (entry) {
        entry->tid = TID_FREE;
        entry->signal_stack = NULL;
    }
    threads->pid = threads->count = threads->symbolizing = 0;
    threads->has_unlisted = false;
}

void threads_start(bool provokes) {
    static struct threads list;
    __register_atfork(NULL, NULL, forget_threads, NULL);
    ocaml_start();
    place_start();
    symbolizer_start();
    budget_start();
    probe.record->is_provoked = provokes;
    threads = &list;
}

struct thread *threads_self(void) {
    // They differ in a fork.
    return own_entry && own_entry->tid == own_tid ? own_entry : NULL;
}

static bool reserve(struct thread *entry) {
    int free = TID_FREE;
    return atomic_compare_exchange_strong(&entry->tid, &free, TID_STARTING);
}

static struct thread *reserve_entry(void) {
    THREADS_EACH (entry)
        if (thread_cpu_ns(entry) < 0 && reserve(entry))
            return entry;
    for (int count = threads->count; count < THREADS_MAX;)
        if (atomic_compare_exchange_strong(&threads->count, &count, count + 1) &&
            reserve(&threads->all[count]))
            return &threads->all[count];
    threads->has_unlisted = true;
    return NULL;
}

static struct thread *add_thread(enum thread_kind kind, bool is_main) {
    struct thread *entry = threads->has_unlisted ? NULL : reserve_entry();
    if (entry) {
        entry->kind = kind;
        entry->is_main = is_main;
        entry->rank = is_main ? 0 : random_next();
        entry->delay = DELAY_NONE;
        entry->latest_lock = 0;
        entry->may_own_lock = false;
        entry->slow_in_grant = entry->done_in_grant = entry->grant = entry->steps_left =
            entry->delay_count = 0;
        // No depth has been seen lately.
        entry->walks.step_count += UINT16_MAX;
    }
    return entry;
}

static void take_entry(struct thread *entry) {
    own_entry = entry;
    entry->tid = own_tid = (int)syscall(SYS_gettid);
}

static void *begin_thread(void *reserved) {
    struct thread *entry = reserved;
    take_entry(entry);
    signals_give_stack(&entry->signal_stack);
    return entry->routine(entry->argument);
}

// Returns NULL for a thread that is not to be listed.
static __attribute__((noinline)) struct thread *prepare_thread(thread_routine *routine,
                                                               void *argument) {
    // A TSan that comes first passes its own routine, and a structure that starts with the
    // program's. Its own background thread has no argument.
    if (!threads || (!probe.precedes_tsan && !argument))
        return NULL;
    int errno_before = errno;
    if (threads->pid == 0) {
        threads->pid = (int)syscall(SYS_getpid);
        take_entry(add_thread(ocaml_is_present() ? THREAD_OCAML : THREAD_C, true));
    }
    enum thread_kind kind =
        ocaml_thread_kind(probe.precedes_tsan ? routine : *(thread_routine **)argument);
    if (!thread_kind_is_runtime(kind))
        delay_at_spawn(threads_self());
    // It is the last thing that a new domain does before it runs its code.
    if (kind == THREAD_BACKUP)
        delay_at_start();
    struct thread *entry = add_thread(kind, false);
    if (entry) {
        entry->routine = routine;
        entry->argument = argument;
    }
    errno = errno_before;
    return entry;
}

// If it fails, the entry stays that of a thread about to start, which costs only time.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved.
EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          thread_routine *routine, void *argument) {
    struct thread *entry = prepare_thread(routine, argument);
    return NEXT(pthread_create)(thread, attributes, entry ? begin_thread : routine,
                                entry ? entry : argument);
}
