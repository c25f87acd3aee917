#include "server/ingest/fixes.h"

#include "server/history/fix.h"
#include "server/races/race_state.h"
#include "server/store/fixes.h"
#include "server/store/graph_load.h"
#include "server/store/races.h"

static bool apply(const struct judgement *judgement, const site_vec *sites, enum event_type type) {
    return sites_apply(sites, &(struct event){.type = type,
                                              .now = judgement->gate.now,
                                              .fix.commit = judgement->envelope->commit,
                                              .arena = judgement->analysis.arena});
}

static void record(const struct judgement *judgement, const struct race *race, const char *action,
                   struct str note) {
    race_record(judgement->db, race->id,
                &(struct decision){.action = action,
                                   .at = judgement->gate.now,
                                   .commit = judgement->envelope->commit,
                                   .note = note});
}

// True if it is news that the baseline has the race back.
static bool note_return(struct judgement *judgement, const site_vec *sites) {
    const struct site *site = sites->items[0];
    struct str commit = judgement->envelope->commit;
    bool is_news = state_has_fix(&site->state) && site->state.fix.phase != FIX_REGRESSED;
    if (judgement_is_reworded_regression(judgement, site))
        apply(judgement, sites, EVENT_FIX_COPIED);
    // Where runs have no commits, no baseline run will ever come to say so.
    bool has_say = judgement->is_baseline || (commit.len == 0 && site->state.fix.commit.len == 0);
    apply(judgement, sites, has_say ? EVENT_REGRESSED : EVENT_RETURNED);
    if (is_news && has_say)
        record(judgement, site->race, "regressed", STR(""));
    return is_news && has_say && !state_is_ignored(&site->state, judgement->gate.now);
}

// A release branch that is a baseline of its own may well lack a fix that the main one has, and a
// commit from before the fix says nothing about it.
static bool should_have_fix(const struct lifecycle *lifecycle, const struct fix *fix) {
    struct judgement *judgement = lifecycle->judgement;
    struct str commit = fix_commit(&judgement->history, fix);
    return lifecycle->is_tip && !lifecycle->is_stale &&
           (judgement->is_main_baseline ||
            series_has_commit(judgement->db, judgement->project, lifecycle->series.id, commit)) &&
           history_contains(&judgement->history, commit, judgement->envelope->commit) !=
               CONTAINS_YES;
}

static bool has_any(const site_vec *sites, const struct map *shown) {
    VEC_EACH (site, sites) {
        if (map_get(shown, MAP_KEY(*site)))
            return true;
    }
    return false;
}

bool fixes_note_shown(const struct lifecycle *lifecycle, struct race *race,
                      const struct map *shown) {
    struct judgement *judgement = lifecycle->judgement;
    SCOPED(arena_release) struct arena scratch = {0};
    site_groups groups = race_sites_by_fix(&scratch, race);
    bool has_regressed = false;
    VEC_EACH (sites, &groups) {
        const struct site *site = sites->items[0];
        if (!has_any(sites, shown))
            continue;
        if (judgement_has_fix(judgement, site))
            has_regressed |= note_return(judgement, sites);
        else if (should_have_fix(lifecycle, &site->state.fix) &&
                 apply(judgement, sites, EVENT_FIX_MISSING) && state_has_fix(&site->state))
            record(judgement, race, "reopen", STR("The baseline does not contain the fix."));
    }
    return has_regressed;
}

static void find_copy(const struct lifecycle *lifecycle, const site_vec *sites,
                      const struct run_code *run) {
    struct judgement *judgement = lifecycle->judgement;
    const struct site *site = sites->items[0];
    enum containment contained = fix_is_contained(&judgement->history, site, run->commit);
    bool is_copy = contained != CONTAINS_YES &&
                   fix_is_copied(&judgement->history, sites, run, lifecycle->tree_before);
    // With neither history nor code, no later run will know more.
    bool has_arrived =
        is_copy || contained == CONTAINS_YES || (!run->tree && judgement_has_fix(judgement, site));
    bool is_news = site->state.fix.phase == FIX_AWAITED || site->state.fix.is_undated;
    if (has_arrived && judgement->is_main_baseline && apply(judgement, sites, EVENT_FIX_ARRIVED) &&
        is_news)
        record(judgement, site->race, "fixed", STR("The fix has reached the baseline."));
    if (is_copy)
        apply(judgement, sites, EVENT_FIX_COPIED);
}

static void find_copies_in(const struct lifecycle *lifecycle, id_vec races,
                           const struct run_code *run, struct map *done) {
    struct judgement *judgement = lifecycle->judgement;
    VEC_EACH (id, &races) {
        struct race *race = graph_load_race(judgement->grouping.graph, *id);
        if (!race || !map_add(judgement->analysis.arena, done, MAP_KEY(*id)))
            continue;
        SCOPED(arena_release) struct arena scratch = {0};
        site_groups groups = race_sites_by_fix(&scratch, race);
        bool had_forgotten = race->forgets_absences;
        VEC_EACH (sites, &groups) {
            if (sites->items[0]->state.fix.phase != FIX_NONE)
                find_copy(lifecycle, sites, run);
        }
        // The misses go on counting for the other parts of a merged race.
        if (race->forgets_absences && race_summarize(race).state == RACE_OPEN)
            race->forgets_absences = had_forgotten;
    }
}

void fixes_find_copies(const struct lifecycle *lifecycle, const struct run_code *run) {
    const struct judgement *judgement = lifecycle->judgement;
    struct db *db = judgement->db;
    struct arena *arena = judgement->analysis.arena;
    struct map done = {0};
    if (run->commit.len == 0 || judgement->envelope->is_modified)
        return;
    if (judgement->is_baseline)
        find_copies_in(lifecycle,
                       races_with_fix(db, arena, judgement->project,
                                      lifecycle->is_rewritten ? FIX_REGRESSED : FIX_AWAITED),
                       run, &done);
    VEC_EACH (path, &lifecycle->changes)
        find_copies_in(lifecycle, races_with_fix_in(db, arena, judgement->project, *path), run,
                       &done);
}
