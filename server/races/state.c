#include "server/races/state.h"

bool state_is_ignored(const struct state *state, int64_t now) {
    return state->ignore.until > now;
}

bool state_is_decided(const struct state *state, int64_t now) {
    return state->is_accepted || state_is_ignored(state, now);
}

bool state_is_known(const struct state *state, bool sees_baseline, int64_t now) {
    return state_is_decided(state, now) || (sees_baseline && state->is_shown);
}

int64_t state_tree(const struct state *state) {
    return state->is_accepted ? state->accepted_tree : state->ignore.tree;
}

bool state_has_fix(const struct state *state) {
    return state->fix.phase != FIX_NONE && !state->fix.is_waived;
}

bool state_awaits_fix(const struct state *state) {
    return state_has_fix(state) &&
           (state->fix.phase == FIX_PENDING || state->fix.phase == FIX_AWAITED);
}

bool state_can_regress(const struct state *state, bool sees_baseline, int64_t now) {
    bool is_on_baseline = state->fix.phase == FIX_REGRESSED && state->is_shown;
    return state_has_fix(state) && !state_is_ignored(state, now) &&
           !(sees_baseline && is_on_baseline);
}

static struct state expire(struct state state, int64_t now) {
    if (!state_is_ignored(&state, now))
        state.ignore = (struct ignore){0};
    return state;
}

// An ignore's date would never fire if accepting covered it too.
static struct state accept(struct state state, const struct event *event) {
    if (state_is_ignored(&state, event->now))
        return state;
    if (!state.is_accepted || event->renews_tree)
        state.accepted_tree = event->tree;
    state.is_accepted = true;
    return expire(state, event->now);
}

static struct state accept_return(struct state state, int64_t now) {
    if (state_has_fix(&state) && state.fix.has_returned && !state_is_ignored(&state, now)) {
        state.fix.is_waived = true;
        state.fix.was_accepted = state.is_accepted;
    }
    return state;
}

// No file holds the accept of a return, so it must outlast a visit to another branch.
static struct state unaccept(struct state state, const struct event *event) {
    state.is_accepted &= !event->is_unlisted && state.fix.is_waived && state.fix.was_accepted;
    if (!event->is_unlisted)
        state.fix.is_waived = state.fix.was_accepted = false;
    if (!state.is_accepted)
        state.accepted_tree = 0;
    return state;
}

static bool is_fixed(const struct state *state) {
    return state_has_fix(state) &&
           (state->fix.phase == FIX_PENDING || state->fix.phase == FIX_HOLDS);
}

static struct state replace_fix(struct state state, struct fix fix) {
    state.earlier_ignore = state.ignore;
    state.earlier_fix = state.fix;
    state.ignore = (struct ignore){0};
    state.fix = fix;
    return state;
}

static struct str add_copy(struct arena *arena, struct str copies, struct str commit) {
    for (struct str rest = copies, copy; str_next(&rest, '\n', &copy);) {
        if (str_equal(copy, commit))
            return copies;
    }
    return arena_format(arena, "%.*s%s%.*s", STR_ARG(copies),
                        copies.len > 0 && commit.len > 0 ? "\n" : "", STR_ARG(commit));
}

// Dating a fix later must not let pass the branches between that have lost it. One that is still
// on a branch may be made anew there, and the first try then counts as a copy.
static struct state resolve(struct state state, const struct event *event) {
    struct fix fix = event->fix;
    bool is_kept = (event->follows_fix || state.fix.has_returned) && state_has_fix(&state) &&
                   state.fix.phase != FIX_REGRESSED;
    if (!is_kept)
        return replace_fix(state, fix);
    if (state_awaits_fix(&state) && fix.commit.len > 0 &&
        !str_equal(fix.commit, state.fix.commit)) {
        fix.copies = add_copy(event->arena, state.fix.copies, state.fix.commit);
        fix.has_returned = state.fix.has_returned;
        return replace_fix(state, fix);
    }
    return state.ignore.until > 0 ? replace_fix(state, state.fix) : state;
}

// Dropping the fix of a race that has returned would let the regression pass.
static struct state unresolve(struct state state, const struct event *event) {
    if (!state_has_fix(&state) || state.fix.phase == FIX_REGRESSED ||
        (state.fix.has_returned && !event->is_fix_void))
        return state;
    state.fix = state.earlier_fix;
    state.fix.is_waived &= state.is_accepted;
    if (state.ignore.until == 0)
        state.ignore = state.earlier_ignore;
    state.earlier_ignore = (struct ignore){0};
    state.earlier_fix = (struct fix){0};
    return expire(state, event->now);
}

static struct state copy_fix(struct state state, const struct event *event) {
    if (state.fix.phase != FIX_NONE && !str_equal(state.fix.commit, event->fix.commit))
        state.fix.copies = add_copy(event->arena, state.fix.copies, event->fix.commit);
    return state;
}

static struct state arrive(struct state state, struct str commit) {
    if (state.fix.phase != FIX_PENDING && state.fix.phase != FIX_AWAITED)
        return state;
    if (state.fix.is_undated)
        state.fix.commit = commit;
    state.fix.is_undated = false;
    state.fix.phase = FIX_HOLDS;
    return state;
}

// Where a fix is awaited, the change that hid the race is taken for it.
static struct state vanish(struct state state, const struct event *event) {
    if (state_is_ignored(&state, event->now))
        return state;
    if (!state_awaits_fix(&state))
        return is_fixed(&state) ? state : replace_fix(state, event->fix);
    if (event->fix.phase == FIX_HOLDS)
        state = arrive(state, event->fix.commit);
    return copy_fix(state, event);
}

static struct state enter_phase(struct state state, enum fix_phase phase) {
    if (state.fix.phase != FIX_NONE && state.fix.phase != FIX_REGRESSED)
        state.fix.phase = phase;
    return state;
}

static struct state note_return(struct state state) {
    state.fix.has_returned = state.fix.phase != FIX_NONE;
    return state;
}

static struct state undo_return(struct state state, const struct event *event) {
    if (!state_has_fix(&state))
        return state;
    if (state.fix.phase == FIX_REGRESSED)
        state.fix.phase = FIX_HOLDS;
    state.fix.has_returned &= event->fix.has_returned;
    return state;
}

struct state state_after(struct state state, const struct event *event) {
    switch (event->type) {
    case EVENT_ACCEPT:
        return accept(state, event);
    case EVENT_ACCEPT_RETURN:
        return accept_return(state, event->now);
    case EVENT_UNACCEPT:
        return unaccept(state, event);
    case EVENT_IGNORE:
        state.ignore = event->ignore;
        return expire(state, event->now);
    case EVENT_UNIGNORE:
        state.ignore = (struct ignore){0};
        return state;
    case EVENT_RESOLVE:
        return resolve(state, event);
    case EVENT_UNRESOLVE:
        return unresolve(state, event);
    case EVENT_TIME_PASSED:
        return expire(state, event->now);
    case EVENT_IGNORE_FILED:
        state.ignore.is_filed = state.ignore.until > 0;
        return state;
    case EVENT_VANISHED:
        return vanish(state, event);
    case EVENT_FIX_COPIED:
        return copy_fix(state, event);
    case EVENT_FIX_ARRIVED:
        return arrive(state, event->fix.commit);
    case EVENT_FIX_MISSING:
        return enter_phase(state, FIX_AWAITED);
    case EVENT_RETURNED:
        return note_return(state);
    case EVENT_REGRESSED:
        return enter_phase(note_return(state), FIX_REGRESSED);
    case EVENT_RETURN_DELETED:
        return undo_return(state, event);
    default:
        return state;
    }
}

static bool ignore_equal(const struct ignore *a, const struct ignore *b) {
    return a->until == b->until && str_equal(a->reason, b->reason) && a->tree == b->tree &&
           a->is_filed == b->is_filed;
}

static bool fix_equal(const struct fix *a, const struct fix *b) {
    return a->phase == b->phase && str_equal(a->commit, b->commit) &&
           str_equal(a->copies, b->copies) && a->is_undated == b->is_undated &&
           a->racy_tree == b->racy_tree && a->last_run == b->last_run &&
           a->has_returned == b->has_returned && a->is_waived == b->is_waived &&
           a->was_accepted == b->was_accepted;
}

bool state_equal(const struct state *a, const struct state *b) {
    return a->is_accepted == b->is_accepted && a->accepted_tree == b->accepted_tree &&
           ignore_equal(&a->ignore, &b->ignore) && fix_equal(&a->fix, &b->fix) &&
           ignore_equal(&a->earlier_ignore, &b->earlier_ignore) &&
           fix_equal(&a->earlier_fix, &b->earlier_fix);
}

// A fix of either stands, as losing one would let a regression pass.
struct state state_common(struct state a, const struct state *b) {
    a.is_accepted &= b->is_accepted;
    if (!a.is_accepted || b->accepted_tree < a.accepted_tree)
        a.accepted_tree = a.is_accepted ? b->accepted_tree : 0;
    if (b->ignore.until < a.ignore.until)
        a.ignore = b->ignore;
    if (!state_has_fix(&a) && state_has_fix(b))
        a.fix = b->fix;
    return a;
}

struct state state_inherit(struct state own, const struct state *inherited) {
    if (state_equal(&own, &(struct state){0})) {
        bool is_shown = own.is_shown;
        own = *inherited;
        own.is_shown = is_shown;
        return own;
    }
    if (!own.is_accepted)
        own.accepted_tree = inherited->accepted_tree;
    own.is_accepted |= inherited->is_accepted;
    if (inherited->ignore.until > own.ignore.until)
        own.ignore = inherited->ignore;
    return own;
}

struct state state_for_pair(const struct state *state) {
    return (struct state){.is_accepted = state->is_accepted, .ignore.until = state->ignore.until};
}
