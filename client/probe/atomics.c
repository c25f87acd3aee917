// TSan's atomic operations. An update orders threads as a lock does. The probe's versions are
// reached only where TSan is a shared library, as with gcc. Each ends in a tail call, as in
// locks.c.
#include "client/probe/next.h"
#include "client/probe/provoke.h"

// A comparison that failed ordered nothing. Its retry is part of the same step, or the thread would
// fall behind the others.
static THREAD_LOCAL const volatile void *failed_at;

static void before_update(const volatile void *address, int order, const void *caller) {
    struct thread *self = threads_self();
    // The OCaml runtime makes many updates of its own.
    if (self && order != __ATOMIC_RELAXED && address != failed_at &&
        (self->kind == THREAD_C || ocaml_is_atomic(caller)))
        delay_at_step(self, NULL);
}

static void count_load(int order) {
    struct thread *self = order == __ATOMIC_RELAXED ? NULL : threads_self();
    if (self)
        atomic_store_explicit(&self->load_count, self->load_count + 1, memory_order_relaxed);
}

#define DEFINE_LOAD(name, type)                                                                    \
    EXPORT type name(const volatile type *address, int order) {                                    \
        count_load(order);                                                                         \
        return NEXT(name)(address, order);                                                         \
    }
#define DEFINE_UPDATE(name, type)                                                                  \
    EXPORT type name(volatile type *address, type value, int order) {                              \
        before_update(address, order, __builtin_return_address(0));                                \
        return NEXT(name)(address, value, order);                                                  \
    }
#define DEFINE_COMPARISON(name, type)                                                              \
    EXPORT int name(volatile type *address, type *expected, type value, int order, int failure) {  \
        before_update(address, order, __builtin_return_address(0));                                \
        failed_at = *address == *expected ? NULL : address;                                        \
        return NEXT(name)(address, expected, value, order, failure);                               \
    }
#define DEFINE_ATOMICS(bits)                                                                       \
    DEFINE_LOAD(__tsan_atomic##bits##_load, int##bits##_t)                                         \
    DEFINE_UPDATE(__tsan_atomic##bits##_exchange, int##bits##_t)                                   \
    DEFINE_UPDATE(__tsan_atomic##bits##_fetch_add, int##bits##_t)                                  \
    DEFINE_UPDATE(__tsan_atomic##bits##_fetch_sub, int##bits##_t)                                  \
    DEFINE_COMPARISON(__tsan_atomic##bits##_compare_exchange_strong, int##bits##_t)                \
    DEFINE_COMPARISON(__tsan_atomic##bits##_compare_exchange_weak, int##bits##_t)

DEFINE_ATOMICS(8)
DEFINE_ATOMICS(32)
DEFINE_ATOMICS(64)
