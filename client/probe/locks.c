// The libc functions that take and release locks. The probe's versions delay the thread and note
// what it owns. Each ends in a tail call, or its frame would replace the caller's in TSan's stacks.
#include "client/probe/next.h"
#include "client/probe/provoke.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { OWNED_MAX = 8 };

// A tail call does not tell whether a try succeeded, so these are the locks that it may own.
static THREAD_LOCAL struct {
    struct owned_lock {
        const volatile void *address;
        bool is_mutex;
    } all[OWNED_MAX];
    int count;
    bool has_lost_track;
} owned;

// The kernel does the comparing, since the mutex may have been unmapped.
static bool is_owner(const pthread_mutex_t *mutex, long tid) {
    const int *owner = &mutex->__data.__owner;
    return syscall(SYS_futex, owner, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0L, owner, tid) >= 0;
}

static void forget_failed_tries(void) {
    int errno_before = errno;
    long tid = syscall(SYS_gettid);
    for (int i = owned.count - 1; i >= 0; i--)
        if (owned.all[i].is_mutex && !is_owner((const void *)owned.all[i].address, tid))
            owned.all[i] = owned.all[--owned.count];
    errno = errno_before;
}

static void tell_others(struct thread *self) {
    if (self)
        atomic_store_explicit(&self->may_own_lock, owned.count > 0, memory_order_relaxed);
}

bool locks_are_owned(void) {
    if (owned.count > 0)
        forget_failed_tries();
    return owned.count > 0 || owned.has_lost_track;
}

enum attempt { ATTEMPT_BLOCKING, ATTEMPT_TRY, ATTEMPT_TIMED };

static void before_lock(const volatile void *lock, bool is_mutex, enum attempt attempt) {
    if (!threads)
        return;
    struct thread *self = threads_self();
    // OCaml's Mutex.lock, its channels and its collector begin with a try. A mutex that is locked
    // without one is the runtime's own.
    bool is_ocaml = self ? self->kind != THREAD_C : ocaml_is_present();
    if (is_ocaml && is_mutex && attempt == ATTEMPT_BLOCKING)
        return;
    // A delay would use up the time that the caller allowed.
    if (attempt != ATTEMPT_TIMED)
        delay_at_step(self, lock);
    if (owned.count == OWNED_MAX && !owned.has_lost_track)
        forget_failed_tries();
    if (owned.count == OWNED_MAX)
        owned.has_lost_track = true;
    else
        owned.all[owned.count++] = (struct owned_lock){lock, is_mutex};
    tell_others(self);
}

static void before_unlock(const volatile void *lock) {
    for (int i = owned.count - 1; i >= 0; i--)
        if (owned.all[i].address == lock) {
            owned.all[i] = owned.all[--owned.count];
            tell_others(threads_self());
            return;
        }
}

// A semaphore may serve as a lock or as a signal. So it does not count as owned, but a thread is
// not delayed between taking one and taking another.
static THREAD_LOCAL const sem_t *taken_semaphore;

static void before_semaphore(const sem_t *semaphore) {
    if (!taken_semaphore || taken_semaphore == semaphore)
        delay_at_step(threads_self(), semaphore);
    taken_semaphore = semaphore;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved.

#define IS_MUTEX(lock) __builtin_types_compatible_p(__typeof__(*lock), pthread_mutex_t)
#define DEFINE_LOCK(name, type, attempt)                                                           \
    EXPORT int name(type *lock) {                                                                  \
        before_lock(lock, IS_MUTEX(lock), attempt);                                                \
        return NEXT(name)(lock);                                                                   \
    }
#define DEFINE_TIMED_LOCK(name, type)                                                              \
    EXPORT int name(type *lock, const struct timespec *deadline) {                                 \
        before_lock(lock, IS_MUTEX(lock), ATTEMPT_TIMED);                                          \
        return NEXT(name)(lock, deadline);                                                         \
    }
#define DEFINE_CLOCK_LOCK(name, type)                                                              \
    EXPORT int name(type *lock, clockid_t clock, const struct timespec *deadline) {                \
        before_lock(lock, IS_MUTEX(lock), ATTEMPT_TIMED);                                          \
        return NEXT(name)(lock, clock, deadline);                                                  \
    }
#define DEFINE_UNLOCK(name, type)                                                                  \
    EXPORT int name(type *lock) {                                                                  \
        before_unlock(lock);                                                                       \
        return NEXT(name)(lock);                                                                   \
    }

const struct timespec locks_never = {.tv_sec = (time_t)1 << 33};

// OCaml's runtime takes its locks in both orders. TSan then spends a tenth of a second on the
// symbols of a report that the runtime suppresses, and delayed threads lose patience meanwhile. A
// lock with a deadline orders threads just the same, but is left out of that search.
EXPORT int pthread_mutex_lock(pthread_mutex_t *lock) {
    before_lock(lock, true, ATTEMPT_BLOCKING);
    if (ocaml_hides_lock_order() && probe.precedes_tsan && probe.record->is_provoked)
        return NEXT(pthread_mutex_timedlock)(lock, &locks_never);
    return NEXT(pthread_mutex_lock)(lock);
}

DEFINE_LOCK(pthread_mutex_trylock, pthread_mutex_t, ATTEMPT_TRY)
DEFINE_TIMED_LOCK(pthread_mutex_timedlock, pthread_mutex_t)
DEFINE_CLOCK_LOCK(pthread_mutex_clocklock, pthread_mutex_t)
DEFINE_UNLOCK(pthread_mutex_unlock, pthread_mutex_t)

DEFINE_LOCK(pthread_rwlock_rdlock, pthread_rwlock_t, ATTEMPT_BLOCKING)
DEFINE_LOCK(pthread_rwlock_wrlock, pthread_rwlock_t, ATTEMPT_BLOCKING)
DEFINE_LOCK(pthread_rwlock_tryrdlock, pthread_rwlock_t, ATTEMPT_TRY)
DEFINE_LOCK(pthread_rwlock_trywrlock, pthread_rwlock_t, ATTEMPT_TRY)
DEFINE_TIMED_LOCK(pthread_rwlock_timedrdlock, pthread_rwlock_t)
DEFINE_TIMED_LOCK(pthread_rwlock_timedwrlock, pthread_rwlock_t)
DEFINE_CLOCK_LOCK(pthread_rwlock_clockrdlock, pthread_rwlock_t)
DEFINE_CLOCK_LOCK(pthread_rwlock_clockwrlock, pthread_rwlock_t)
DEFINE_UNLOCK(pthread_rwlock_unlock, pthread_rwlock_t)

DEFINE_LOCK(pthread_spin_lock, pthread_spinlock_t, ATTEMPT_BLOCKING)
DEFINE_LOCK(pthread_spin_trylock, pthread_spinlock_t, ATTEMPT_TRY)
DEFINE_UNLOCK(pthread_spin_unlock, pthread_spinlock_t)

EXPORT int sem_wait(sem_t *semaphore) {
    before_semaphore(semaphore);
    return NEXT(sem_wait)(semaphore);
}

EXPORT int sem_trywait(sem_t *semaphore) {
    before_semaphore(semaphore);
    return NEXT(sem_trywait)(semaphore);
}

EXPORT int sem_post(sem_t *semaphore) {
    if (taken_semaphore == semaphore)
        taken_semaphore = NULL;
    return NEXT(sem_post)(semaphore);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
