#include "server/races/race_state.h"

bool site_apply(struct site *site, const struct event *event) {
    struct state before = site->state;
    site->state = state_after(before, event);
    if (state_equal(&before, &site->state))
        return false;
    struct race *race = site->race;
    site->is_changed = race->is_changed = race->is_known = true;
    // Whatever was missed under the old state says nothing about the new one.
    if (before.ignore.until != site->state.ignore.until ||
        before.fix.phase != site->state.fix.phase ||
        before.fix.last_run != site->state.fix.last_run) {
        race->forgets_absences = true;
        race->is_quiet = false;
    }
    return true;
}

bool sites_apply(const site_vec *sites, const struct event *event) {
    bool is_changed = false;
    VEC_EACH (site, sites)
        is_changed |= site_apply(*site, event);
    return is_changed;
}

bool pair_apply(struct pair *pair, const struct event *event) {
    struct state after = state_after(pair->state, event);
    after = state_for_pair(&after);
    after.is_shown = pair->state.is_shown;
    if (state_equal(&pair->state, &after))
        return false;
    pair->state = after;
    pair->is_changed = pair->race->is_changed = true;
    return true;
}

bool race_apply(struct race *race, const struct event *event) {
    bool is_changed = sites_apply(&race->sites, event);
    VEC_EACH (pair, &race->pairs)
        is_changed |= pair_apply(*pair, event);
    return is_changed;
}

void race_align_ignores(struct race *race, int64_t now) {
    VEC_EACH (pair, &race->pairs) {
        struct event event = {.type = EVENT_IGNORE, .now = now, .ignore.until = FOR_EVER};
        VEC_EACH (site, &(*pair)->sites) {
            if ((*site)->state.ignore.until < event.ignore.until)
                event.ignore.until = (*site)->state.ignore.until;
        }
        pair_apply(*pair, &event);
    }
}

bool race_has_accepted_site(const struct race *race) {
    VEC_EACH (site, &race->sites) {
        if ((*site)->state.is_accepted)
            return true;
    }
    return false;
}

bool race_unaccept(struct race *race) {
    const struct event event = {.type = EVENT_UNACCEPT};
    bool is_changed = sites_apply(&race->sites, &event);
    bool has_return = race_has_accepted_site(race);
    // A link is a merge, which splitting takes back.
    VEC_EACH (pair, &race->pairs) {
        bool is_kept = has_return;
        VEC_EACH (site, &(*pair)->sites)
            is_kept &= (*site)->state.is_accepted || (*site)->race != race;
        if (!is_kept && !(*pair)->is_link)
            is_changed |= pair_apply(*pair, &event);
    }
    return is_changed;
}

void race_set_rule(struct race *race, const struct str *reason) {
    race->is_changed |=
        race->has_rule != (reason != NULL) || (reason && !str_equal(*reason, race->rule_reason));
    race->has_rule = reason != NULL;
    race->rule_reason = reason ? *reason : STR("");
}

void race_set_quiet(struct race *race, bool is_quiet) {
    race->is_changed |= race->is_quiet != is_quiet;
    race->is_quiet = is_quiet;
}

site_groups race_sites_by_fix(struct arena *arena, const struct race *race) {
    site_groups groups = {0};
    struct map by_key = {0};
    VEC_EACH (site, &race->sites) {
        const struct fix *fix = &(*site)->state.fix;
        struct str key = arena_format(arena, "%lld %lld %d %d %.*s", (long long)(*site)->part,
                                      (long long)fix->last_run, fix->phase, fix->is_waived,
                                      STR_ARG(fix->commit));
        struct map_entry *entry = map_entry(arena, &by_key, key);
        if (!entry->value)
            entry->value = ARENA_NEW(arena, site_vec, 1);
        VEC_PUSH(arena, (site_vec *)entry->value, *site);
    }
    MAP_EACH (entry, &by_key)
        VEC_PUSH(arena, &groups, *(site_vec *)entry->value);
    return groups;
}

static bool is_accepted(const struct race *race) {
    bool is_whole = true;
    VEC_EACH (site, &race->sites) {
        is_whole &= (*site)->state.is_accepted;
        (*site)->leader = NULL;
    }
    // A later pair of sites that were accepted together needs no acceptance of its own.
    for (int is_checking = 0; is_checking <= 1 && is_whole; is_checking++) {
        VEC_EACH (pair, &race->pairs) {
            struct site *first = (*pair)->sites.items[0];
            struct site *last = (*pair)->sites.items[(*pair)->sites.count - 1];
            if (first->race != race || last->race != race)
                continue;
            if ((*pair)->state.is_accepted)
                site_connect(first, last);
            else if (is_checking)
                is_whole &= site_leader(first) == site_leader(last);
        }
    }
    return is_whole;
}

// The sites of one of the races that were merged. A site that it has gained since a decision, and
// that nobody has accepted, does not count.
struct part {
    bool is_settled, is_open;
};

static void add_site(struct race_summary *summary, struct part *part, const struct state *state) {
    const struct ignore *ignore = &state->ignore;
    if (ignore->until > 0) {
        part->is_settled = true;
        if (summary->ignore.until == 0 || ignore->until < summary->ignore.until)
            summary->ignore = *ignore;
    } else if (state_has_fix(state) && state->fix.phase != FIX_AWAITED) {
        part->is_settled = true;
        part->is_open |= state->fix.phase == FIX_REGRESSED;
        summary->is_regressed |= state->fix.phase == FIX_REGRESSED;
        summary->fixed_commit = state->fix.commit;
    } else {
        part->is_open |= state->is_accepted || state->fix.phase != FIX_NONE;
    }
    summary->awaits_fix |= state_awaits_fix(state);
}

struct race_summary race_summarize(const struct race *race) {
    SCOPED(arena_release) struct arena scratch = {0};
    struct race_summary summary = {.state = RACE_FIXED, .is_accepted = is_accepted(race)};
    struct map parts = {0};
    VEC_EACH (site, &race->sites) {
        struct map_entry *entry = map_entry(&scratch, &parts, MAP_KEY((*site)->part));
        if (!entry->value)
            entry->value = ARENA_NEW(&scratch, struct part, 1);
        add_site(&summary, entry->value, &(*site)->state);
    }
    bool is_open = false;
    MAP_EACH (entry, &parts) {
        const struct part *part = entry->value;
        is_open |= part->is_open || !part->is_settled;
    }
    if (is_open ? race->has_rule : summary.ignore.until > 0)
        summary.state = RACE_IGNORED;
    else if (is_open)
        summary.state = RACE_OPEN;
    if (summary.state == RACE_IGNORED && summary.ignore.until == 0)
        summary.ignore.reason = race->rule_reason;
    summary.is_quiet = race->is_quiet && summary.state == RACE_OPEN;
    return summary;
}

const char *race_state_name(enum race_state state) {
    static const char *const names[] = {"open", "fixed", "ignored"};
    return names[state];
}
