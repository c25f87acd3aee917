#include "server/ingest/regroup.h"

#include "server/ingest/record.h"
#include "server/judge/matcher.h"
#include "server/store/project_rules.h"
#include "server/store/races.h"
#include "server/store/stored_code.h"
#include "server/symbolize/symbolize.h"
#include "server/triage/triage.h"
#include "server/upload/upload.h"

#include <time.h>

// One stored run, read again.
struct replay {
    struct arena *arena;
    struct db *db;
    int64_t project, run;
    struct log log;
    program_vec programs;
    json_t *modules;
    struct analysis analysis;
    struct grouping grouping;
    struct pair **old_pairs;      // By finding.
    struct verdict *old_verdicts; // By finding.
    bool is_baseline;
    bool is_proposal; // Of a commit, but no baseline run.
};

static void replay_release(struct replay *replay) {
    json_decref(replay->modules);
}

// Sets `*has_log`, as retention may have taken it meanwhile.
static bool read_run(struct engine *engine, struct replay *replay, bool *has_log,
                     struct error *err) {
    SCOPED(store_return) struct db *db = store_read(engine->store);
    struct stored_run stored = run_load(db, replay->arena, replay->run);
    *has_log = upload_load_log(db, replay->arena, replay->run, &replay->log, err);
    if (!*has_log)
        return err->kind == ERR_NOT_FOUND;
    store_return(&db);
    SCOPED(json_release) json_t *programs = json_parse(stored.programs, err);
    if (!programs || !programs_read(replay->arena, programs, &replay->programs, err))
        return false;
    struct symbolize_job job = {.arena = replay->arena,
                                .log = &replay->log,
                                .programs = &replay->programs,
                                .project = replay->project};
    bool ok = symbolize_log(engine, &job, err);
    replay->modules = job.modules;
    return ok;
}

// The hit of each report; NULL if this release reads another number of reports in the log.
static const struct hit **hits_by_report(const struct replay *replay,
                                         const struct stored_run *stored) {
    const struct hit **hits =
        ARENA_NEW(replay->arena, const struct hit *, replay->log.reports.count);
    struct str numbers = str_slice(stored->reports, 1, stored->reports.len - 1);
    size_t count = 0;
    for (struct str text; str_next(&numbers, ',', &text); count++) {
        bool is_cut_off = str_eat(&text, STR("-"));
        uint64_t number = 0;
        if (count == replay->log.reports.count || !str_to_u64(text, 10, &number) ||
            number - is_cut_off >= stored->hits.count)
            return NULL;
        hits[count] = &stored->hits.items[number - is_cut_off];
    }
    return count == replay->log.reports.count ? hits : NULL;
}

static struct site *site_like(struct replay *replay, const struct pair *pair,
                              const struct observed_site *observed, size_t from) {
    for (size_t i = 0; i < pair->sites.count; i++) {
        struct site *site = pair->sites.items[(from + i) % pair->sites.count];
        if (function_equal(site->location.function, observed->location.function) &&
            (site->location.precision == PRECISION_LINE) ==
                (observed->location.precision == PRECISION_LINE) &&
            (site->anchor.tokens.len > 0 || !observed_has_source(&replay->analysis.code, observed)))
            return site;
    }
    return NULL;
}

// An old run may no longer match today's anchors, or only by a guess. What it was then stands,
// unless its observed sites are now other functions or have gained lines.
static void keep_old_sites(struct replay *replay, const struct finding *finding) {
    struct pair *old = replay->old_pairs[finding->index];
    struct ruling *ruling = &replay->grouping.rulings[finding->index];
    if (!old || (!finding->is_collision && old->sites.count != finding->sides.count))
        return;
    size_t kept = 0;
    struct site **sites = ARENA_NEW(replay->arena, struct site *, finding->sides.count);
    for (size_t side = 0; side < finding->sides.count; side++) {
        const struct observed_site *observed = finding->sides.items[side].observed;
        bool is_sure =
            ruling->sites[side] && replay->grouping.matches[observed->index].method < MATCH_INLINED;
        sites[side] = is_sure && finding->is_collision ? ruling->sites[side]
                                                       : site_like(replay, old, observed, side);
        kept += sites[side] != NULL;
    }
    if (!finding->is_collision && kept < finding->sides.count)
        return;
    if (!finding->is_collision)
        ruling->pair = old;
    for (size_t side = 0; side < finding->sides.count; side++)
        ruling->sites[side] = sites[side] ? sites[side] : ruling->sites[side];
}

static bool has_same_functions(const struct pair *pair, const struct pair *old) {
    VEC_EACH (site, &pair->sites) {
        bool is_there = false;
        VEC_EACH (other, &old->sites)
            is_there |= function_equal((*site)->location.function, (*other)->location.function);
        if (!is_there)
            return false;
    }
    return true;
}

// A proposed change that was taken for an older race, such as a helper's, may now turn out to hold
// a new one. Nobody has decided about that, so it must not come out accepted.
static bool may_inherit(const struct replay *replay, size_t finding, const struct pair *pair) {
    struct verdict verdict = replay->old_verdicts[finding];
    if (!replay->is_proposal)
        return true;
    if (verdict.status == STATUS_NEW)
        return verdict.reason != REASON_MORE_FUNCTIONS;
    return has_same_functions(pair, replay->old_pairs[finding]);
}

// What people decided about a report's old sites holds for its new ones.
static void inherit(const struct replay *replay, struct pair *pair, const struct pair *old) {
    struct state of_sites = old->sites.items[0]->state;
    VEC_EACH (site, &old->sites)
        of_sites = state_common(of_sites, &(*site)->state);
    VEC_EACH (site, &pair->sites) {
        (*site)->state = state_inherit((*site)->state, &of_sites);
        (*site)->is_changed = true;
    }
    pair->state = state_inherit(pair->state, &old->state);
    pair->is_changed = true;
    if (replay->is_baseline && old->state.is_shown && !pair->state.is_shown) {
        pair->showing = old->showing;
        pair->state.is_shown = pair->showing.is_changed = true;
    }
}

struct move {
    struct race *from, *to;
    bool is_to_heir; // `to` has no history yet, and takes that of `from`.
};

typedef VEC(struct move) move_vec;

static move_vec group_again(struct replay *replay, struct regroup_result *result) {
    const struct findings *findings = &replay->analysis.findings;
    group_move_to_accesses(&replay->grouping);
    VEC_EACH (finding, &findings->all)
        keep_old_sites(replay, *finding);
    group_findings(&replay->grouping);
    move_vec moves = {0};
    VEC_EACH (finding, &findings->all) {
        struct pair *pair = replay->grouping.rulings[(*finding)->index].pair;
        const struct pair *old = replay->old_pairs[(*finding)->index];
        if (!old || pair == old)
            continue;
        bool inherits = may_inherit(replay, (*finding)->index, pair);
        if (inherits)
            inherit(replay, pair, old);
        bool is_blank = pair->race->id == 0 || (old->race->is_known && !pair->race->is_known);
        pair->added_reports += pair->id == 0; // Not a link; the recount gives the true number.
        VEC_PUSH(replay->arena, &moves, (struct move){old->race, pair->race, inherits && is_blank});
        result->reports += (int64_t)(*finding)->report_count;
    }
    return moves;
}

static void drop_what_moved(const struct replay *replay, const move_vec *moves) {
    struct map listed = {0};
    id_vec races = {0};
    VEC_EACH (move, moves) {
        int64_t race = race_survivor(move->from)->id;
        if (map_add(replay->arena, &listed, MAP_KEY(race)))
            VEC_PUSH(replay->arena, &races, race);
    }
    races_drop_unused(replay->db, &races);
}

// A race whose reports have all gone elsewhere lives on, under its id, in one of its heirs.
static void settle(struct replay *replay, const move_vec *moves) {
    struct db *db = replay->db;
    struct map done = {0};
    VEC_EACH (move, moves) {
        if (move->is_to_heir && map_add(replay->arena, &done, MAP_KEY(move->to)))
            race_copy_history(db, race_survivor(move->from)->id, move->to->id);
    }
    drop_what_moved(replay, moves);
    VEC_EACH (move, moves) {
        int64_t from = race_current(db, race_survivor(move->from)->id);
        int64_t to = race_current(db, move->to->id);
        if (from != to && !race_is_in_logs(db, from))
            race_absorb(db, from < to ? from : to, from < to ? to : from);
    }
    struct race_graph *graph = graph_open(db, replay->arena, replay->project, STR(""));
    VEC_EACH (move, moves) {
        const int64_t ids[] = {race_survivor(move->from)->id, move->to->id};
        for (size_t i = 0; i < COUNT(ids); i++) {
            struct race *race = graph_load_race(graph, race_current(db, ids[i]));
            if (race && !race->is_changed) {
                race_recount(db, race->id);
                race->is_changed = true;
            }
        }
    }
    graph_save(db, graph, &(struct graph_saving){.project = replay->project});
}

// Verdicts are never recomputed: each report keeps the one that its run gave it.
static void store_hits(const struct replay *replay, const struct recording *recording) {
    id_vec runs = run_with_repeats(replay->db, replay->arena, replay->run);
    VEC_EACH (run, &runs) {
        struct stored_run stored = run_load(replay->db, replay->arena, *run);
        const struct hit **hits = hits_by_report(replay, &stored);
        if (!hits)
            continue;
        struct verdict *verdicts =
            ARENA_NEW(replay->arena, struct verdict, replay->log.reports.count);
        for (size_t i = 0; i < replay->log.reports.count; i++)
            verdicts[i] = hits[i]->verdict;
        record_hits(recording, *run, verdicts);
    }
}

static void regroup_run(struct replay *replay, struct regroup_result *result) {
    struct db *db = replay->db;
    struct stored_run stored = run_load(db, replay->arena, replay->run);
    const struct hit **hits = hits_by_report(replay, &stored);
    struct code code = code_open_stored(replay->arena, db, replay->project, stored.tree);
    if (!hits || (stored.tree && !code.tree))
        return;
    struct rules rules = {.skips = project_rules_load(db, replay->arena, replay->project).skips};
    analysis_make(&replay->analysis, &replay->log, code, &rules, NULL);
    const struct findings *findings = &replay->analysis.findings;
    struct grouping *grouping = &replay->grouping;
    *grouping =
        (struct grouping){.graph = graph_open(db, replay->arena, replay->project, stored.base),
                          .code = &replay->analysis.code,
                          .findings = findings};
    replay->old_pairs = ARENA_NEW(replay->arena, struct pair *, findings->all.count);
    replay->old_verdicts = ARENA_NEW(replay->arena, struct verdict, findings->all.count);
    replay->is_baseline = stored.is_baseline;
    replay->is_proposal = !stored.is_baseline && stored.commit.len > 0;
    for (size_t i = 0; i < replay->log.reports.count; i++) {
        size_t finding = findings->of_report[i]->index;
        replay->old_pairs[finding] = graph_load_pair(grouping->graph, hits[i]->pair);
        replay->old_verdicts[finding] = hits[i]->verdict;
    }
    grouping->matches = matches_find(grouping->graph, grouping->code, findings, true);
    grouping->rulings = gate_judge(grouping->graph, grouping->code, &(struct gate){.rules = &rules},
                                   findings, grouping->matches);
    move_vec moves = group_again(replay, result);

    SCOPED(buffer_release) struct buffer modules = {0};
    json_write(&modules, replay->modules);
    struct recording recording = {
        .db = db,
        .analysis = &replay->analysis,
        .grouping = grouping,
        .programs = &replay->programs,
        .saving = {replay->project, replay->run, stored.base},
        .renews_samples = run_set_modules(db, replay->run, buffer_str(&modules)),
    };
    record_graph(&recording);
    store_hits(replay, &recording);
    settle(replay, &moves);
    result->runs++;
}

bool regroup(struct engine *engine, int64_t project, const id_vec *runs,
             struct regroup_result *result, struct error *err) {
    SCOPED(arena_release) struct arena list_arena = {0};
    SCOPED(store_return) struct db *db = store_read(engine->store);
    // The newest come first, so that a new site's anchor is of the latest code.
    id_vec all = runs ? *runs : runs_with_logs(db, &list_arena, project);
    if (!db_check(db, err))
        return false;
    store_return(&db);
    // Each run is a transaction of its own, so uploads go on meanwhile.
    VEC_EACH (run, &all) {
        SCOPED(arena_release) struct arena arena = {0};
        SCOPED(replay_release)
        struct replay replay = {.arena = &arena, .project = project, .run = *run};
        bool has_log = false;
        if (!read_run(engine, &replay, &has_log, err))
            return error_wrap(err, "regrouping");
        if (!has_log)
            continue;
        replay.db = db = store_write(engine->store);
        regroup_run(&replay, result);
        if (!store_commit(db, err))
            return error_wrap(err, "regrouping");
        store_return(&db);
    }
    db = store_write(engine->store);
    triage_apply_rules(db, project, time(NULL));
    return store_commit(db, err) || error_wrap(err, "regrouping");
}
