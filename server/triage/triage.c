#include "server/triage/triage.h"

#include "common/date.h"
#include "server/history/fix.h"
#include "server/judge/follow.h"
#include "server/races/race_state.h"
#include "server/store/excused.h"
#include "server/store/fixes.h"
#include "server/store/graph_load.h"
#include "server/store/project_rules.h"
#include "server/store/projects.h"
#include "server/store/stored_code.h"
#include "server/triage/steps.h"

void triage_unaccept(struct triage *triage, bool is_whole) {
    struct race_graph *graph = triage_open(triage);
    race_vec races = triage_take_races(triage, graph);
    VEC_EACH (race, &races) {
        if (!race_unaccept(*race)) {
            triage_warn(triage, *race, STR("was passed over, as nobody has accepted it."));
            continue;
        }
        triage_record(triage, (*race)->id, (struct decision){.action = "unaccept"});
        if (is_whole)
            race_unaccept(*race);
        else if (race_has_accepted_site(*race))
            triage_warn(triage, *race,
                        STR("is a regression again, and stays accepted in code that never had its "
                            "fix. A second `racebook unaccept` ends that too."));
    }
    triage_save(triage, graph);
}

static bool has_ignore(const struct race *race, int64_t now) {
    VEC_EACH (site, &race->sites) {
        if (state_is_ignored(&(*site)->state, now))
            return true;
    }
    return false;
}

static bool apply_where_ignored(struct race *race, const struct event *event) {
    bool is_changed = false;
    VEC_EACH (site, &race->sites) {
        struct event own = *event;
        own.ignore.tree = (*site)->state.ignore.tree;
        is_changed |= state_is_ignored(&(*site)->state, event->now) && site_apply(*site, &own);
    }
    VEC_EACH (pair, &race->pairs)
        is_changed |= state_is_ignored(&(*pair)->state, event->now) && pair_apply(*pair, event);
    return is_changed;
}

void triage_ignore(struct triage *triage, int64_t until, bool is_edit) {
    struct race_graph *graph = triage_open(triage);
    race_vec races = triage_take_races(triage, graph);
    VEC_EACH (each, &races) {
        struct race *race = *each;
        if (is_edit && !has_ignore(race, triage->now)) {
            triage_warn(triage, race, STR("was passed over, as it has no ignore to edit."));
            continue;
        }
        struct event event = {
            .type = EVENT_IGNORE,
            .now = triage->now,
            .ignore = {until, triage->note, race_last_tree(triage->db, race->id)}};
        bool is_changed = is_edit ? apply_where_ignored(race, &event) : race_apply(race, &event);
        if (is_changed || until > triage->now)
            triage_record(
                triage, race->id,
                (struct decision){.action = "ignore", .until = until == FOR_EVER ? 0 : until});
        if (until > triage->now)
            continue;
        if (is_changed)
            race_record(triage->db, race->id,
                        &(struct decision){.action = "expired", .at = triage->now});
        triage_warn(triage, race,
                    arena_format(triage->arena,
                                 "is not ignored%s: an ignore ends as its day begins in UTC, and "
                                 "that has passed for %.*s.",
                                 is_changed ? " any more" : "",
                                 STR_ARG(date_write(triage->arena, until))));
    }
    if (until <= triage->now)
        triage->races = (id_vec){0};
    triage_save(triage, graph);
}

static bool tip_has_lost_any(struct history *history, const site_vec *sites) {
    VEC_EACH (site, sites) {
        if (site_is_lost(history_code(history, history->tip.tree), *site))
            return true;
    }
    return false;
}

// A squash of the fix may be on the baseline already. Where no run has had the fix itself, a mere
// edit there may have come before it.
static void look_for_copy_at_tip(struct history *history, const site_vec *sites) {
    struct event event = {
        .type = EVENT_FIX_COPIED, .fix.commit = history->tip.commit, .arena = history->arena};
    const struct state *state = &sites->items[0]->state;
    if (!state_awaits_fix(state) || state->fix.is_undated ||
        !(run_at_commit(history->db, history->project, fix_commit(history, &state->fix)) ||
          tip_has_lost_any(history, sites)) ||
        !fix_is_copied(history, sites, &history->tip, 0))
        return;
    sites_apply(sites, &event);
    event.type = EVENT_FIX_ARRIVED;
    sites_apply(sites, &event);
}

static bool resolve_race(struct triage *triage, struct history *history, struct race *race,
                         struct fix fix) {
    bool is_changed = false;
    site_groups groups = race_sites_by_fix(triage->arena, race);
    VEC_EACH (sites, &groups) {
        const struct site *site = sites->items[0];
        struct event event = {
            .type = EVENT_RESOLVE, .now = triage->now, .fix = fix, .arena = triage->arena};
        event.follows_fix =
            state_has_fix(&site->state) &&
            (fix.commit.len == 0 || fix_is_contained(history, site, fix.commit) == CONTAINS_YES);
        is_changed |= sites_apply(sites, &event);
        look_for_copy_at_tip(history, sites);
    }
    race_align_ignores(race, triage->now);
    return is_changed;
}

void triage_resolve(struct triage *triage, struct str commit) {
    struct db *db = triage->db;
    struct code code = code_open(triage->arena, db, triage->project, NULL, 0);
    struct history history =
        history_open(db, triage->project, project_base(db, triage->arena, triage->project), &code);
    struct race_graph *graph = triage_open(triage);
    race_vec races = triage_take_races(triage, graph);
    VEC_EACH (each, &races) {
        struct race *race = *each;
        struct fix fix =
            commit.len > 0 ? fix_at_commit(&history, race, commit) : fix_at_tip(&history, race);
        if (!resolve_race(triage, &history, race, fix)) {
            triage_warn(
                triage, race,
                STR("was passed over, as it is fixed already. `racebook reopen` undoes that."));
            continue;
        }
        triage_record(triage, race->id,
                      (struct decision){.action = "resolve", .commit = fix.commit});
        if (fix.is_undated)
            triage_warn(triage, race,
                        STR("has no fix on the baseline yet. It will be dated at the first commit "
                            "that changes the race's code and does not show it."));
        else if (commit.len > 0 && race_showed_at(db, race->id, commit))
            triage_warn(triage, race,
                        STR("has shown at this very commit. If the fix is in a later one, "
                            "`racebook reopen` the race and resolve it there."));
    }
    triage_save(triage, graph);
}

static bool unresolve_race(const struct triage *triage, struct race *race) {
    bool is_changed = false;
    site_groups groups = race_sites_by_fix(triage->arena, race);
    VEC_EACH (sites, &groups) {
        struct str commit = sites->items[0]->state.fix.commit;
        bool is_void = commit.len > 0 && race_showed_at(triage->db, race->id, commit);
        is_changed |= sites_apply(
            sites,
            &(struct event){.type = EVENT_UNRESOLVE, .now = triage->now, .is_fix_void = is_void});
    }
    race_align_ignores(race, triage->now);
    return is_changed;
}

static bool has_returned(const struct race *race) {
    VEC_EACH (site, &race->sites) {
        if (state_has_fix(&(*site)->state) && (*site)->state.fix.has_returned)
            return true;
    }
    return false;
}

bool triage_reopen(struct triage *triage, struct error *err) {
    struct race_graph *graph = triage_open(triage);
    race_vec races = triage_take_races(triage, graph);
    VEC_EACH (each, &races) {
        struct race *race = *each;
        if (race_apply(race, &(struct event){.type = EVENT_UNIGNORE}) ||
            unresolve_race(triage, race))
            triage_record(triage, race->id, (struct decision){.action = "reopen"});
        else if (has_returned(race))
            triage_warn(triage, race,
                        STR("was passed over, as it has come back since its fix. Only accepting or "
                            "ignoring it lets that pass."));
        else if (race->has_rule)
            return error_set(
                err, ERR_CONFLICT,
                "this race is ignored by a rule for its library or its test; "
                "`racebook reopen --inside LIBRARY` or `--in-test NAME` removes the rule");
        else
            triage_warn(triage, race, STR("was passed over, as it is neither ignored nor fixed."));
    }
    triage_save(triage, graph);
    return true;
}

void triage_note(struct triage *triage) {
    id_vec races = triage->races;
    triage->races = (id_vec){0};
    VEC_EACH (race, &races)
        triage_record(triage, *race, (struct decision){.action = "note"});
}

void triage_apply_rule(struct db *db, const struct rules *rules, struct race *race, int64_t now) {
    const struct inside_rule *rule = project_rule_over_race(db, rules, race->id, now);
    rule = rule ? rule : race_excuse(db, rules, race->id, now);
    race_set_rule(race, rule ? &rule->reason : NULL);
}

void triage_apply_rules(struct db *db, int64_t project, int64_t now) {
    SCOPED(arena_release) struct arena arena = {0};
    struct triage triage = {.db = db,
                            .arena = &arena,
                            .project = project,
                            .races = project_races_inside(db, &arena, project)};
    struct rules rules = project_rules_load(db, &arena, project);
    struct map listed = {0};
    VEC_EACH (race, &triage.races)
        map_add(&arena, &listed, MAP_KEY(*race));
    id_vec excused = races_with_excuse(db, &arena, &rules, project, now);
    VEC_EACH (race, &excused) {
        if (map_add(&arena, &listed, MAP_KEY(*race)))
            VEC_PUSH(&arena, &triage.races, *race);
    }
    struct race_graph *graph = triage_open(&triage);
    race_vec races = triage_take_races(&triage, graph);
    VEC_EACH (race, &races)
        triage_apply_rule(db, &rules, *race, now);
    triage_save(&triage, graph);
}

void triage_expire(struct db *db, int64_t now) {
    SCOPED(arena_release) struct arena arena = {0};
    id_vec races = races_expired(db, &arena, now);
    VEC_EACH (id, &races) {
        SCOPED(arena_release) struct arena scratch = {0};
        struct triage triage = {
            .db = db, .arena = &scratch, .project = race_project(db, *id), .now = now};
        struct race_graph *graph = triage_open(&triage);
        struct race *race = graph_load_race(graph, *id);
        if (!race)
            continue;
        race->is_changed = true;
        if (race_apply(race, &(struct event){.type = EVENT_TIME_PASSED, .now = now}))
            triage_record(&triage, *id, (struct decision){.action = "expired"});
        triage_save(&triage, graph);
    }
    id_vec projects = project_rules_expire(db, &arena, now);
    VEC_EACH (project, &projects)
        triage_apply_rules(db, *project, now);
}
