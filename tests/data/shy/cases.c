// Races that an unrelated lock usually hides. Cases whose names start with "clean" have none.
// With no argument, it lists the cases.
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define FOUR(call) call, call, call, call
#define TIMES_256(call) FOUR(FOUR(FOUR(FOUR(call))))

typedef void job(void);

static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static sem_t slots;
int lines, hits;

static __attribute__((noinline)) void log_line(void) {
    pthread_mutex_lock(&log_lock);
    lines++;
    pthread_mutex_unlock(&log_lock);
}

static void update_table(void) {
    pthread_rwlock_wrlock(&table_lock);
    lines++;
    pthread_rwlock_unlock(&table_lock);
}

static void use_slot(void) {
    sem_wait(&slots);
    lines++;
    sem_post(&slots);
}

static void *begin(void *work) {
    ((job *)work)();
    return NULL;
}

static __attribute__((noinline)) void in_two_threads(job *work) {
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, begin, work);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}

// Two threads that serve every test case.
static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    job *work;
    int thread_count, waiting, unfinished;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

static void serve(void) {
    for (pthread_mutex_lock(&pool.lock);; pool.unfinished--) {
        pthread_cond_broadcast(&pool.changed);
        while (pool.waiting == 0)
            pthread_cond_wait(&pool.changed, &pool.lock);
        pool.waiting--;
        job *work = pool.work;
        pthread_mutex_unlock(&pool.lock);
        work();
        pthread_mutex_lock(&pool.lock);
    }
}

static __attribute__((noinline)) void twice_in_pool(job *work) {
    for (pthread_t thread; pool.thread_count < 2; pool.thread_count++)
        pthread_create(&thread, NULL, begin, serve);
    pthread_mutex_lock(&pool.lock);
    pool.work = work;
    pool.waiting = pool.unfinished = 2;
    pthread_cond_broadcast(&pool.changed);
    while (pool.unfinished > 0)
        pthread_cond_wait(&pool.changed, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
}

static void hit(void) { hits++; }
static void logged(void) { log_line(), hits++, log_line(); }
static void rwlock(void) { update_table(), hits++, update_table(); }
static void semaphore(void) { use_slot(), hits++, use_slot(); }

static void after_a_loop(void) {
    for (int i = 0; i < 100; i++)
        log_line();
    hits++, log_line();
}

// TSan must still remember the first access when the other thread makes its own.
static void long_after(void) {
    static int arrivals, is_done;
    static volatile long scratch[1 << 19];
    if (__atomic_fetch_add(&arrivals, 1, __ATOMIC_RELAXED) == 0) {
        hits++;
        for (size_t i = 0; i < sizeof scratch / sizeof *scratch; i++)
            scratch[i] = 1;
        __atomic_store_n(&is_done, 1, __ATOMIC_RELAXED);
    } else {
        while (!__atomic_load_n(&is_done, __ATOMIC_RELAXED))
            usleep(1000);
        hits--;
    }
}

static void tickets(void) {
    static atomic_int next;
    while (next++ < 2)
        hits++;
}

static void many_lines(void) {
    for (int i = 0; i < 100000; i++)
        log_line();
}

int main(int count, char **words) {
    sem_init(&slots, 0, 1);
#define CASE(name) if (count < 2 ? puts(name) < 0 : strcmp(words[1], name) == 0)
    CASE("logged") in_two_threads(logged);
    CASE("rwlock") in_two_threads(rwlock);
    CASE("semaphore") in_two_threads(semaphore);
    CASE("after-a-loop") in_two_threads(after_a_loop);
#ifdef __clang__
    CASE("long-after") in_two_threads(long_after);
#else // clang's atomics are out of the probe's reach.
    CASE("tickets") in_two_threads(tickets);
#endif
    CASE("after-a-busy-test") {
        for (int i = 0; i < 200; i++)
            in_two_threads(log_line);
        in_two_threads(logged);
    }
    CASE("after-256-tests") TIMES_256(in_two_threads(log_line)), in_two_threads(logged);
    CASE("pool") twice_in_pool(hit);
    CASE("pool-after-256-tests") TIMES_256(twice_in_pool(log_line)), twice_in_pool(hit);
    CASE("clean-logged") in_two_threads(many_lines);
    CASE("clean-10000-spawns") for (int i = 0; i < 5000; i++) in_two_threads(log_line);
    CASE("clean-256-tests") TIMES_256(in_two_threads(log_line));
    CASE("clean-pool") for (int i = 0; i < 5000; i++) twice_in_pool(log_line);
    return 0;
}
