// The budget: where threads are delayed, and for how long. A new place always gets a grant, which
// is a small one once the budget is spent. A known place gets one from a part of the budget.
#include "client/probe/provoke.h"

enum {
    // A loop that starts a few workers is one new place.
    NEW_SPAWNS = 8,
    STEPS = 24,
    STEPS_WHEN_SPENT = 6,
    UNEVEN_ONE_IN = 12,
    // While there is no time to look up places, the main thread checks that at every so many locks.
    LOCKS_SKIPPED = 64,
};
#define PATIENCE_MAX_NS MILLISECONDS(25)
#define PATIENCE_MIN_NS MILLISECONDS(1)
#define GRANT_NS MILLISECONDS(100)

// So much time at the start, and a share of the time that has passed since.
struct allowance {
    int64_t start_ns, percent;
};
static const struct allowance FOR_ALL = {MILLISECONDS(130), 4};
static const struct allowance FOR_KNOWN_PLACES = {MILLISECONDS(50), 3};
static const struct allowance FOR_LOOKING = {MILLISECONDS(20), 1};
// An OCaml program's threads are slower to start, and it is spared TSan's second at exit.
enum { OCAML_FACTOR = 4 };

struct grant grant;

static int64_t started_ns;
static _Atomic int64_t spent_ns;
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

void budget_charge_since(int64_t began_ns) {
    static _Atomic int64_t charged_until_ns;
    int64_t now_ns = clock_now_ns(), until_ns = atomic_exchange(&charged_until_ns, now_ns);
    budget_charge(now_ns - (until_ns > began_ns ? until_ns : began_ns));
}

// False if there is nothing to give.
static bool give_grant(bool is_new, bool is_for_pool, int64_t now_ns) {
    int64_t credit_ns = allowed_ns(is_new ? FOR_ALL : FOR_KNOWN_PLACES, now_ns) - spent_ns;
    if (!is_new && credit_ns <= 0)
        return false;
    int64_t patience_ns = credit_ns / (is_new ? 4 : 32);
    grant.patience_ns = patience_ns < PATIENCE_MIN_NS   ? PATIENCE_MIN_NS
                        : patience_ns > PATIENCE_MAX_NS ? PATIENCE_MAX_NS
                                                        : patience_ns;
    grant.steps = credit_ns > 0 ? STEPS : STEPS_WHEN_SPENT;
    grant.left_ns = is_new || credit_ns > GRANT_NS ? GRANT_NS : credit_ns;
    grant.is_uneven = random_next() % UNEVEN_ONE_IN == 0;
    grant.is_for_pool = is_for_pool;
    grant.number++;
    return true;
}

void budget_at_spawn(void) {
    int64_t before_ns = clock_own_cpu_ns();
    if (!give_grant(place_visit() < NEW_SPAWNS, false, clock_now_ns()))
        grant.left_ns = 0;
    spent_ns += clock_own_cpu_ns() - before_ns;
}

void budget_at_lock(void) {
    static int64_t looked_ns;
    static uint32_t skips_left;
    if (skips_left > 0) {
        skips_left--;
        return;
    }
    int64_t before_ns = clock_own_cpu_ns(), now_ns = clock_now_ns();
    if (looked_ns > allowed_ns(FOR_LOOKING, now_ns)) {
        skips_left = LOCKS_SKIPPED;
        return;
    }
    give_grant(place_visit() == 0, true, now_ns);
    looked_ns += clock_own_cpu_ns() - before_ns;
}
