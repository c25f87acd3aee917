#include "server/ingest/misses.h"

#include "server/history/fix.h"
#include "server/judge/follow.h"
#include "server/races/race_state.h"
#include "server/store/graph_load.h"
#include "server/store/races.h"

// NULL if its misses would prove nothing.
static struct race *load_unfixed(const struct judgement *judgement, int64_t id) {
    struct race *race = graph_load_race(judgement->grouping.graph, id);
    if (!race)
        return NULL;
    struct race_summary summary = race_summarize(race);
    return summary.state == RACE_OPEN || summary.awaits_fix ? race : NULL;
}

static enum change_weight weigh(const struct lifecycle *lifecycle, const struct race *race,
                                const struct absence *absence, struct str path) {
    struct history *history = &lifecycle->judgement->history;
    struct code *before = history_code(history, lifecycle->tree_before);
    bool was_lost = absence->is_counted && absence->weight == CHANGE_OF_SITE;
    enum change_weight weight = CHANGE_IN_STACKS;
    VEC_EACH (site, &race->sites) {
        bool is_edited = str_equal((*site)->location.path, path) &&
                         region_compare(before, history->code, site_region(*site)) == CODE_DIFFERS;
        // A site that only a branch has added was never there to be removed.
        if ((is_edited || was_lost) && state_is_known(&(*site)->state, true, 0) &&
            site_is_lost(history->code, *site))
            return CHANGE_OF_SITE;
        weight = is_edited ? CHANGE_IN_FUNCTION : weight;
    }
    return weight;
}

static void note_change(const struct lifecycle *lifecycle, struct str path) {
    struct judgement *judgement = lifecycle->judgement;
    struct history *history = &judgement->history;
    absence_vec absences = absences_by_path(judgement->db, history->arena, judgement->project,
                                            lifecycle->series.id, path);
    bool is_layout = absences.count > 0 &&
                     region_compare(history_code(history, lifecycle->tree_before), history->code,
                                    (struct region){.path = path}) == CODE_SAME;
    VEC_EACH (absence, &absences) {
        const struct race *race = load_unfixed(judgement, absence->race);
        if (!race)
            continue;
        enum change_weight weight = weigh(lifecycle, race, absence, path);
        absence_note_change(absence, judgement->envelope->commit,
                            is_layout && weight != CHANGE_OF_SITE ? CHANGE_OF_LAYOUT : weight);
        absence_save(judgement->db, absence);
    }
}

// A fix must not be dated at a commit that the branch has dropped.
static void redate_changes(const struct lifecycle *lifecycle) {
    struct judgement *judgement = lifecycle->judgement;
    struct str commit = judgement->envelope->commit;
    absence_vec absences =
        absences_counted(judgement->db, judgement->analysis.arena, lifecycle->series.id, STR("[]"));
    VEC_EACH (absence, &absences) {
        if (history_contains(&judgement->history, commit, absence->commit) != CONTAINS_NO)
            continue;
        absence->commit = commit;
        absence_save(judgement->db, absence);
    }
}

void misses_note_changes(const struct lifecycle *lifecycle) {
    if (lifecycle->is_rewritten)
        redate_changes(lifecycle);
    VEC_EACH (path, &lifecycle->changes)
        note_change(lifecycle, *path);
}

void misses_note_shown(const struct lifecycle *lifecycle, struct race *race) {
    struct judgement *judgement = lifecycle->judgement;
    SCOPED(arena_release) struct arena scratch = {0};
    absence_vec absences = absences_of_race(judgement->db, &scratch, race->id, judgement->base);
    bool may_be_older = lifecycle->is_stale || !lifecycle->is_tip;
    VEC_EACH (absence, &absences) {
        if (!absence->is_counted ||
            (may_be_older && history_contains(&judgement->history, judgement->envelope->commit,
                                              absence->commit) == CONTAINS_NO))
            continue;
        absence->is_counted = false;
        absence_save(judgement->db, absence);
        race_set_quiet(race, false);
    }
}

// Suites run at different commits. The fix is no earlier than the last change that any saw.
static struct str last_change(struct history *history, const absence_vec *absences,
                              struct str commit) {
    VEC_EACH (absence, absences) {
        if (absence->is_counted &&
            history_contains(history, absence->commit, commit) == CONTAINS_YES &&
            history_contains(history, history->tip.commit, absence->commit) != CONTAINS_NO)
            commit = absence->commit;
    }
    return commit;
}

static void declare_fixed(struct judgement *judgement, struct race *race, struct str commit) {
    struct event event = {.type = EVENT_VANISHED,
                          .now = judgement->gate.now,
                          .fix = fix_at_commit(&judgement->history, race, commit),
                          .arena = judgement->analysis.arena};
    event.fix.phase = judgement->is_main_baseline ? FIX_HOLDS : FIX_PENDING;
    if (sites_apply(&race->sites, &event))
        race_record(judgement->db, race->id,
                    &(struct decision){.action = "fixed", .at = event.now, .commit = commit});
    race->is_changed = race->forgets_absences = true;
}

void misses_count(const struct lifecycle *lifecycle, struct str programs) {
    struct judgement *judgement = lifecycle->judgement;
    struct arena *arena = judgement->analysis.arena;
    absence_vec missed = absences_counted(judgement->db, arena, lifecycle->series.id, programs);
    VEC_EACH (absence, &missed) {
        struct race *race = load_unfixed(judgement, absence->race);
        if (!race ||
            !absence_add_misses(absence, lifecycle->counted_rounds,
                                race_was_provoked(judgement->db, race->id, lifecycle->unprovoked)))
            continue;
        absence_save(judgement->db, absence);
        race_set_quiet(race, true);
        absence_vec all = absences_of_race(judgement->db, arena, race->id, judgement->base);
        if (absences_prove_fix(&all, judgement->gate.now))
            declare_fixed(judgement, race, last_change(&judgement->history, &all, absence->commit));
    }
}
