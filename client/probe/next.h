// The functions that the probe replaces, and the way to their next definition: a sanitizer's, or
// libc's.
#pragma once

#include <stdbool.h>

// clang-format off
#define REPLACED_FUNCTIONS(X) \
    X(execve) X(execvpe) X(fexecve) X(posix_spawn) X(posix_spawnp) \
    X(_exit) X(_Exit) X(quick_exit) X(daemon) X(pthread_create) X(sigaction) X(signal) \
    X(pthread_mutex_lock) X(pthread_mutex_trylock) X(pthread_mutex_unlock) \
    X(pthread_mutex_timedlock) X(pthread_mutex_clocklock) \
    X(pthread_rwlock_rdlock) X(pthread_rwlock_tryrdlock) X(pthread_rwlock_timedrdlock) \
    X(pthread_rwlock_wrlock) X(pthread_rwlock_trywrlock) X(pthread_rwlock_timedwrlock) \
    X(pthread_rwlock_clockrdlock) X(pthread_rwlock_clockwrlock) X(pthread_rwlock_unlock) \
    X(pthread_spin_lock) X(pthread_spin_trylock) X(pthread_spin_unlock) \
    X(write) X(fflush) X(dup2) \
    X(sem_wait) X(sem_trywait) X(sem_post) X(dl_iterate_phdr)

#define ATOMIC_FUNCTIONS(X, bits) \
    X(__tsan_atomic##bits##_load) X(__tsan_atomic##bits##_exchange) \
    X(__tsan_atomic##bits##_fetch_add) X(__tsan_atomic##bits##_fetch_sub) \
    X(__tsan_atomic##bits##_compare_exchange_strong) X(__tsan_atomic##bits##_compare_exchange_weak)
#define REPLACED_TSAN_FUNCTIONS(X) \
    ATOMIC_FUNCTIONS(X, 8) ATOMIC_FUNCTIONS(X, 32) ATOMIC_FUNCTIONS(X, 64)
// clang-format on

#define NEXT_ENUMERATOR(name) NEXT_##name,
enum function {
    REPLACED_FUNCTIONS(NEXT_ENUMERATOR) REPLACED_TSAN_FUNCTIONS(NEXT_ENUMERATOR) FUNCTION_COUNT
};

// Finds libc's, while that is safe to do.
void next_prepare(void);
// Finds TSan's. False unless it is in a library that comes after the probe.
bool next_prepare_tsan(void);
void *next_definition(enum function function);

#define NEXT_LIKE(function, like) ((__typeof__(like) *)next_definition(function))
#define NEXT(name) NEXT_LIKE(NEXT_##name, name)
