// The budget: where threads are delayed, and for how long. Known places may use only a small part
// of it. New places get smaller grants as it runs out, so that the last test still gets one.
#include "client/probe/provoke.h"

enum {
    // A loop that starts a few workers is one new place.
    NEW_SPAWNS = 8,
    STEPS = 24,
    STEPS_WHEN_SPENT = 6,
    WALKS_WHEN_SPENT = 8,
    FRESH_STEPS = 4,
    // Waiting for a core is charged in part, or a busy machine would use the budget up.
    BUSY_MACHINE_DIVISOR = 5,
    // One grant in so many is uneven. Threads in step meet best, so that is tried first.
    UNEVEN_WHEN_NEW = 50,
    UNEVEN_WHEN_KNOWN = 3,
};
#define PATIENCE_MAX_NS MILLISECONDS(25)
#define PATIENCE_MIN_NS MILLISECONDS(1)
#define FRESH_NS MICROSECONDS(100)
#define GRANT_NS MILLISECONDS(100)

// So much time at the start, and a share of the time that has passed since.
struct allowance {
    int64_t start_ns, percent;
};
// All delays count against each of these three.
static const struct allowance FOR_KNOWN_PLACES = {MILLISECONDS(40), 2};
static const struct allowance FOR_NEW_PLACES = {MILLISECONDS(110), 4};
static const struct allowance FOR_SMALL_GRANTS = {MILLISECONDS(190), 7};
static const struct allowance FOR_WALKS = {MILLISECONDS(20), 1};
// An OCaml program's threads are slower to start, and it is spared TSan's second at exit.
enum { OCAML_FACTOR = 4 };

struct grant grant;

static int64_t started_ns;
static _Atomic int64_t spent_ns, granted_ns;
static _Atomic uint64_t random_state;

void budget_start(void) {
    started_ns = clock_now_ns();
    random_state = (uint64_t)started_ns;
}

uint64_t random_mix(uint64_t value) {
    for (int i = 0; i < 2; i++)
        value = (value ^ value >> 31) * 0x9e3779b97f4a7c15;
    return value ^ value >> 31;
}

uint64_t random_next(void) {
    return random_mix(random_state++);
}

static int64_t allowed_ns(struct allowance allowance, int64_t now_ns) {
    return allowance.start_ns * (ocaml_is_present() ? OCAML_FACTOR : 1) +
           (now_ns - started_ns) / 100 * allowance.percent;
}

void budget_charge(int64_t cost_ns) {
    spent_ns += cost_ns;
    grant.left_ns -= cost_ns;
}

void budget_charge_since(int64_t began_ns, int64_t busy_ns) {
    static _Atomic int64_t charged_until_ns;
    int64_t now_ns = clock_now_ns(), until_ns = atomic_exchange(&charged_until_ns, now_ns);
    int64_t cost_ns = now_ns - (until_ns > began_ns ? until_ns : began_ns);
    budget_charge(cost_ns < busy_ns ? cost_ns
                                    : busy_ns + (cost_ns - busy_ns) / BUSY_MACHINE_DIVISOR);
}

static int64_t clamp(int64_t value, int64_t least, int64_t most) {
    return value < least ? least : value > most ? most : value;
}

// False if there is nothing to give.
static bool give_grant(bool is_new, uint32_t uneven_one_in) {
    int64_t now_ns = clock_now_ns();
    int64_t credit_ns = allowed_ns(is_new ? FOR_NEW_PLACES : FOR_KNOWN_PLACES, now_ns) - spent_ns;
    int64_t reserve_ns = is_new ? allowed_ns(FOR_SMALL_GRANTS, now_ns) - spent_ns : credit_ns;
    if (reserve_ns <= 0)
        return false;
    int64_t share = is_new ? 4 : 32;
    grant.patience_ns = clamp(credit_ns / share, PATIENCE_MIN_NS, PATIENCE_MAX_NS);
    // These waits are mostly for threads that are being started or joined, and then cost nothing.
    grant.start_patience_ns = clamp(reserve_ns / share / 3, PATIENCE_MIN_NS, PATIENCE_MAX_NS);
    grant.end_patience_ns = 3 * grant.start_patience_ns;
    grant.steps = credit_ns > 0 ? STEPS : STEPS_WHEN_SPENT;
    grant.left_ns = is_new || credit_ns > GRANT_NS ? GRANT_NS : credit_ns;
    grant.is_uneven = random_next() % uneven_one_in == 0;
    grant.is_used_up = false;
    granted_ns = now_ns;
    grant.number++;
    return true;
}

void budget_at_spawn(void) {
    int64_t before_ns = clock_own_cpu_ns();
    uint32_t visits = place_visit(place_here());
    bool is_new = visits < NEW_SPAWNS;
    if (!give_grant(is_new, is_new ? UNEVEN_WHEN_NEW : UNEVEN_WHEN_KNOWN))
        grant.left_ns = 0;
    spent_ns += clock_own_cpu_ns() - before_ns;
}

uint64_t budget_find_place(struct thread *self) {
    // The main thread has an account of its own, which busy workers cannot empty.
    static _Atomic int64_t walked_ns[2];
    _Atomic int64_t *account_ns = &walked_ns[self->is_main];
    if (!place_may_differ(&self->walks))
        return 0;
    int64_t limit_ns = allowed_ns(FOR_WALKS, clock_now_ns());
    if (*account_ns > limit_ns) {
        self->walks.due = 0;
        return 0;
    }
    if (*account_ns > limit_ns / 4 && self->walks.due > WALKS_WHEN_SPENT)
        self->walks.due = WALKS_WHEN_SPENT;
    int64_t before_ns = clock_own_cpu_ns();
    uint64_t place = place_here();
    *account_ns += clock_own_cpu_ns() - before_ns;
    return place;
}

// A walk takes about as long as a worker needs to wake. Between two tasks that the main thread
// hands to a pool, it would cost that thread its lead.
static bool has_fresh_grant(const struct thread *self) {
    if (!self->is_main || self->grant != grant.number || self->steps_left == 0 ||
        grant.steps - self->steps_left > FRESH_STEPS)
        return false;
    THREADS_EACH (thread)
        if (thread != self && thread->grant == grant.number)
            return false;
    return clock_now_ns() - granted_ns < FRESH_NS;
}

void budget_at_step(struct thread *self) {
    if (has_fresh_grant(self))
        return;
    uint64_t place = budget_find_place(self);
    if (!place)
        return;
    bool is_new = place_visit(place) == 0;
    if (is_new)
        place_expect_more(&self->walks);
    if (is_new || (self->is_main && (grant.is_used_up || grant.left_ns <= 0)))
        give_grant(is_new, is_new ? UNEVEN_WHEN_NEW : UNEVEN_WHEN_KNOWN);
}
