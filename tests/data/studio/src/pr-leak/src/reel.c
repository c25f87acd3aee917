#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

// One recording.
struct take {
    int length;
};

void *take_open(void)
{
    return calloc(1, sizeof(struct take));
}

void take_close(void *take)
{
    free(take);
}

int take_frames(void *take)
{
    return ((struct take *)take)->length;
}

static pthread_mutex_t deck = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t bus = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t monitor = PTHREAD_MUTEX_INITIALIZER;

static void deck_to_bus(void)
{
    pthread_mutex_lock(&deck);
    pthread_mutex_lock(&bus);
    pthread_mutex_unlock(&bus);
    pthread_mutex_unlock(&deck);
}

static void listen_to_bus(void)
{
    pthread_mutex_lock(&bus);
    pthread_mutex_lock(&monitor);
    pthread_mutex_unlock(&monitor);
    pthread_mutex_unlock(&bus);
}

static void monitor_to_deck(void)
{
    pthread_mutex_lock(&monitor);
    pthread_mutex_lock(&deck);
    pthread_mutex_unlock(&deck);
    pthread_mutex_unlock(&monitor);
}

void route_all(void)
{
    monitor_to_deck();
    deck_to_bus();
    listen_to_bus();
}

static void *tick(void *ended)
{
    __atomic_store_n((pid_t *)ended, gettid(), __ATOMIC_RELAXED);
    return NULL;
}

// Only a thread that has ended counts as leaked.
static void wait_until_gone(pid_t *ended)
{
    pid_t id;
    while (!(id = __atomic_load_n(ended, __ATOMIC_RELAXED)) || tgkill(getpid(), id, 0) == 0)
        usleep(1000);
}

void start_clock(void)
{
    static pid_t ended;
    pthread_t clock_thread;
    pthread_create(&clock_thread, NULL, tick, &ended);
    wait_until_gone(&ended);
}

void start_metronome(void)
{
    static pid_t ended;
    pthread_t clock_thread;
    pthread_create(&clock_thread, NULL, tick, &ended);
    wait_until_gone(&ended);
}
