#include "server/http/connections.h"

#include "common/arena.h"
#include "common/clock.h"
#include "common/limits.h"

#include <errno.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <sys/socket.h>
#include <time.h>

enum {
    SWEEP_INTERVAL_MS = 500,
    GIVE_WAY_LAG_MS = 1000, // A client that is less behind than this keeps its place in a lane.
    DRAIN_MAX_MS = 60 * MS_PER_S,
    NO_LANE = LANE_COUNT,
};

#define NEVER INT64_MAX

struct connection {
    struct connections *all;
    LIST_ENTRY(connection) link;
    int fd;
    unsigned lane;
    bool is_cut;
    struct error why_cut;
    int64_t deadline_ms;     // NEVER while the server works.
    int64_t allowance_ms;    // What was left of the deadline when the server began to work.
    int64_t transfer_end_ms; // No body may take longer, however steady.
};

struct connections {
    int64_t patience_ms;
    pthread_t sweeper;
    pthread_mutex_t mutex; // Guards the rest, and every connection.
    pthread_cond_t changed;
    LIST_HEAD(, connection) list;
    size_t open_count, request_count, lane_counts[LANE_COUNT];
    bool has_worked, is_draining, is_over;
};

static struct connections *lock(struct connections *all) {
    pthread_mutex_lock(&all->mutex);
    return all;
}

static void unlock(struct connections **all) {
    pthread_mutex_unlock(&(*all)->mutex);
}

static void wait_until(struct connections *all, int64_t when_ms) {
    struct timespec when = {when_ms / MS_PER_S, when_ms % MS_PER_S * 1000000};
    pthread_cond_timedwait(&all->changed, &all->mutex, &when);
}

static void leave_lane(struct connection *connection) {
    if (connection->lane != NO_LANE)
        connection->all->lane_counts[connection->lane]--;
    connection->lane = NO_LANE;
}

static void cut(struct connection *connection, const struct error *why) {
    connection->why_cut = *why;
    shutdown(connection->fd, SHUT_RDWR);
    leave_lane(connection);
    connection->is_cut = true;
    connection->all->open_count--;
}

// Cuts the waiting client with the earliest deadline, if that is before `limit_ms`. NO_LANE stands
// for any.
static bool cut_slowest(struct connections *all, unsigned lane, int64_t limit_ms,
                        const struct error *why) {
    struct connection *slowest = NULL;
    for (struct connection *each = LIST_FIRST(&all->list); each; each = LIST_NEXT(each, link)) {
        if (!each->is_cut && (lane == NO_LANE || each->lane == lane) &&
            each->deadline_ms < limit_ms) {
            slowest = each;
            limit_ms = each->deadline_ms;
        }
    }
    if (slowest)
        cut(slowest, why);
    return slowest != NULL;
}

static void *sweep(void *context) {
    SCOPED(unlock) struct connections *all = lock(context);
    struct error too_slow;
    error_fill(&too_slow, ERR_TOO_SLOW,
               "the body came too slowly: the limits are %d KiB/s, with %d s of slack, and %d "
               "minutes in all",
               BODY_MIN_BYTES_PER_S >> 10, (int)(all->patience_ms / MS_PER_S), TRANSFER_MAX_S / 60);
    while (!all->is_over) {
        while (cut_slowest(all, NO_LANE, monotonic_ms(), &too_slow))
            continue;
        // The allocator keeps what a large upload freed unless it is asked.
        if (all->has_worked && all->request_count == 0) {
            all->has_worked = false;
            pthread_mutex_unlock(&all->mutex);
            malloc_trim(0);
            pthread_mutex_lock(&all->mutex);
        } else {
            wait_until(all, monotonic_ms() + SWEEP_INTERVAL_MS);
        }
    }
    return NULL;
}

struct connections *connections_create(unsigned patience_s) {
    struct connections *all = allocated(malloc(sizeof(*all)));
    *all = (struct connections){.patience_ms = (int64_t)patience_s * MS_PER_S,
                                .mutex = PTHREAD_MUTEX_INITIALIZER};
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&all->changed, &attributes);
    pthread_condattr_destroy(&attributes);
    // Only a lack of memory keeps a thread from starting.
    return allocated(pthread_create(&all->sweeper, NULL, sweep, all) == 0 ? all : NULL);
}

void connections_drain(struct connections *connections) {
    SCOPED(unlock) struct connections *all = lock(connections);
    all->is_draining = true;
    int64_t end_ms = monotonic_ms() + DRAIN_MAX_MS;
    while (all->request_count > 0 && monotonic_ms() < end_ms)
        wait_until(all, end_ms);
}

void connections_release(struct connections **connections) {
    if (!*connections)
        return;
    struct connections *all = lock(*connections);
    all->is_over = true;
    pthread_cond_broadcast(&all->changed);
    unlock(&all);
    pthread_join(all->sweeper, NULL);
    pthread_cond_destroy(&all->changed);
    free(all);
    *connections = NULL;
}

size_t connections_open_count(struct connections *connections) {
    SCOPED(unlock) struct connections *all = lock(connections);
    return all->open_count;
}

size_t connections_request_count(struct connections *connections) {
    SCOPED(unlock) struct connections *all = lock(connections);
    return all->request_count;
}

struct connection *connection_open(struct connections *connections, int fd) {
    struct connection *connection = allocated(malloc(sizeof(*connection)));
    SCOPED(unlock) struct connections *all = lock(connections);
    if (all->open_count >= CONNECTIONS_ROOMY) {
        struct error crowded;
        error_fill(&crowded, ERR_BUSY, "the server is at its limit of %d connections",
                   CONNECTIONS_MAX);
        // Until the last moment only stalled clients give way, so that a crowd gets its 503s.
        int64_t stalled_ms = monotonic_ms() + all->patience_ms - GIVE_WAY_LAG_MS;
        cut_slowest(all, NO_LANE, all->open_count < CONNECTIONS_MAX ? stalled_ms : NEVER, &crowded);
    }
    *connection = (struct connection){
        .all = all, .fd = fd, .lane = NO_LANE, .deadline_ms = monotonic_ms() + all->patience_ms};
    LIST_INSERT_HEAD(&all->list, connection, link);
    all->open_count++;
    return connection;
}

void connection_close(struct connection *connection) {
    SCOPED(unlock) struct connections *all = lock(connection->all);
    if (!connection->is_cut)
        all->open_count--;
    LIST_REMOVE(connection, link);
    free(connection);
}

static bool check_uncut(const struct connection *connection, struct error *err) {
    if (connection->is_cut)
        *err = connection->why_cut;
    return !connection->is_cut;
}

bool connection_begin_request(struct connection *connection, struct error *err) {
    SCOPED(unlock) struct connections *all = lock(connection->all);
    all->request_count++;
    connection->deadline_ms = NEVER;
    connection->allowance_ms = all->patience_ms;
    connection->transfer_end_ms = monotonic_ms() + (int64_t)TRANSFER_MAX_S * MS_PER_S;
    return check_uncut(connection, err) &&
           (!all->is_draining || error_set(err, ERR_BUSY, "the server is shutting down"));
}

bool connection_enter_lane(struct connection *connection, enum lane lane, struct error *err) {
    SCOPED(unlock) struct connections *all = lock(connection->all);
    if (all->lane_counts[lane] >= LANE_MAX_REQUESTS) {
        // Either the slowest client is dropped for this reason, or the newcomer is told it.
        error_fill(err, ERR_BUSY, "the server is at its limit of %d %s at once", LANE_MAX_REQUESTS,
                   lane == LANE_READ ? "reads" : "uploads and changes");
        if (!cut_slowest(all, lane, monotonic_ms() + all->patience_ms - GIVE_WAY_LAG_MS, err))
            return false;
    }
    connection->lane = lane;
    all->lane_counts[lane]++;
    return true;
}

static int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

void connection_await_body(struct connection *connection, size_t credit_bytes) {
    SCOPED(unlock) struct connections *all = lock(connection->all);
    int64_t earned_ms = (int64_t)credit_bytes * MS_PER_S / BODY_MIN_BYTES_PER_S;
    int64_t allowance_ms = smaller(connection->allowance_ms + earned_ms, all->patience_ms);
    connection->deadline_ms = smaller(monotonic_ms() + allowance_ms, connection->transfer_end_ms);
}

bool connection_work(struct connection *connection, struct error *err) {
    SCOPED(unlock) struct connections *all = lock(connection->all);
    if (connection->deadline_ms != NEVER)
        connection->allowance_ms = connection->deadline_ms - monotonic_ms();
    connection->deadline_ms = NEVER;
    return check_uncut(connection, err);
}

// A reader that stops altogether meets libmicrohttpd's own timeout much sooner.
void connection_await_reading(struct connection *connection) {
    SCOPED(unlock) struct connections *all = lock(connection->all);
    leave_lane(connection);
    connection->deadline_ms = monotonic_ms() + (int64_t)TRANSFER_MAX_S * MS_PER_S;
}

void connection_linger(struct connection *connection) {
    shutdown(connection->fd, SHUT_WR);
    int64_t end_ms = monotonic_ms() + connection->all->patience_ms;
    char discarded[16 << 10];
    for (int64_t left_ms = end_ms - monotonic_ms(); left_ms > 0;
         left_ms = end_ms - monotonic_ms()) {
        poll(&(struct pollfd){.fd = connection->fd, .events = POLLIN}, 1, (int)left_ms);
        ssize_t got = recv(connection->fd, discarded, sizeof(discarded), MSG_DONTWAIT);
        if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR))
            break;
    }
}

void connection_end_request(struct connection *connection) {
    SCOPED(unlock) struct connections *all = lock(connection->all);
    leave_lane(connection);
    connection->deadline_ms = monotonic_ms() + all->patience_ms;
    all->request_count--;
    all->has_worked = true;
    if (all->is_draining)
        pthread_cond_broadcast(&all->changed);
}
