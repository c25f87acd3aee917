// What a deleted run had told of its branch's history (run_steps.h).
#include "server/deletion/run_steps.h"

#include "server/database/column.h"
#include "server/history/showing.h"
#include "server/races/race_state.h"
#include "server/store/graph_load.h"
#include "server/store/stored_code.h"

enum { TIP_CANDIDATES_MAX = 100 };

// `query` gives runs, the newest first. That one may be a late job of an older commit.
static struct run_code choose_tip(const struct run_deletion *deletion, struct query query) {
    id_vec runs = query_ids(query, deletion->arena);
    struct commits commits = {
        .db = deletion->db, .arena = deletion->arena, .project = deletion->project};
    struct run_code tip = {0};
    VEC_EACH (run, &runs) {
        struct run_code other = run_code_of(deletion->db, deletion->arena, *run);
        if (!tip.run || (deletion->is_baseline && !str_equal(other.commit, tip.commit) &&
                         commits_contain(&commits, other.commit, tip.commit) == CONTAINS_YES))
            tip = other;
    }
    return tip;
}

// The run may be all that shows a revert. With the tip set back, the baseline would seem to have
// the racy code again, and a branch that brings it back would pass.
static int64_t end_revived_showings(const struct run_deletion *deletion, struct run_code tip) {
    struct db *db = deletion->db;
    struct code code = code_open_stored(deletion->arena, db, deletion->project, tip.tree);
    struct history before = history_open(db, deletion->project, deletion->branch, &code);
    struct history after = history_open(db, deletion->project, deletion->branch, &code);
    after.tip = tip;
    struct race_graph *graph = graph_open(db, deletion->arena, deletion->project, deletion->branch);
    id_vec pairs = query_ids(
        db_query(db,
                 "SELECT pair.id FROM race CROSS JOIN pair ON pair.race = race.id"
                 " CROSS JOIN pair_shown ON pair = pair.id AND branch = ?2 WHERE project = ?1",
                 SQL_INT(deletion->project), SQL_TEXT(deletion->branch)),
        deletion->arena);
    int64_t undecided = 0;
    VEC_EACH (id, &pairs) {
        const struct pair *pair = graph_load_pair(graph, *id);
        if (!pair || showing_lasts(&before, pair) || (tip.run && !showing_lasts(&after, pair)))
            continue;
        db_run(db, "DELETE FROM pair_shown WHERE pair = ?1 AND branch = ?2", SQL_INT(*id),
               SQL_TEXT(deletion->branch));
        undecided += !state_is_decided(&pair->state, deletion->now);
    }
    return undecided;
}

static int64_t end_own_showings(const struct run_deletion *deletion) {
    return db_run(
        deletion->db,
        "DELETE FROM pair_shown WHERE branch = ?2 AND pair IN (SELECT pair FROM hit AS own"
        " WHERE run = ?1 AND NOT EXISTS (SELECT 1 FROM hit INDEXED BY hit_by_race"
        " CROSS JOIN run ON run.id = hit.run"
        "  WHERE race = own.race AND pair = own.pair AND run != ?1 AND is_baseline"
        "  AND run.branch = ?2)) RETURNING 1",
        SQL_INT(deletion->run), SQL_TEXT(deletion->branch));
}

// Tells whether that has ended a showing.
static bool move_baseline_tip(const struct run_deletion *deletion) {
    struct db *db = deletion->db;
    struct value project = SQL_INT(deletion->project), branch = SQL_TEXT(deletion->branch);
    struct run_code tip = choose_tip(
        deletion,
        db_query(
            db,
            "SELECT id FROM run WHERE project = ?1 AND branch = ?2 AND is_baseline AND id != ?3"
            " ORDER BY number DESC LIMIT ?4",
            project, branch, SQL_INT(deletion->run), SQL_INT(TIP_CANDIDATES_MAX)));
    bool has_ended = end_revived_showings(deletion, tip) > 0;
    if (tip.run)
        baseline_set_tip(db, deletion->project, deletion->branch, tip.run);
    else
        db_run(db, "DELETE FROM baseline WHERE project = ?1 AND branch = ?2", project, branch);
    // While another baseline is left, a change of the default could let runs pass by that one.
    db_run(db,
           "UPDATE project SET base = '' WHERE id = ?1"
           " AND NOT EXISTS (SELECT 1 FROM baseline WHERE project = ?1)",
           project);
    return has_ended;
}

void deletion_leave_baseline(struct run_deletion *deletion) {
    if (!deletion->is_baseline)
        return;
    bool is_tip = baseline_tip(deletion->db, deletion->project, deletion->branch) == deletion->run;
    db_run(deletion->db,
           "INSERT INTO deleted_baseline_run SELECT project, branch, revision, id, tree, ?2"
           " FROM run WHERE id = ?1",
           SQL_INT(deletion->run), SQL_INT(is_tip));
    bool has_ended = end_own_showings(deletion);
    if (is_tip)
        has_ended |= move_baseline_tip(deletion);
    if (has_ended)
        VEC_PUSH(deletion->arena, &deletion->result.warnings,
                 arena_format(
                     deletion->arena,
                     "Without this run, some races are not known to be on %.*s. They fail other "
                     "branches until a run of %.*s shows them, or until they are accepted.",
                     STR_ARG(deletion->branch), STR_ARG(deletion->branch)));
}

// A count of rounds that is past the start of the run's code has the run's own in it.
#define WITHOUT_OWN_ROUNDS(table, column, series)                                                  \
    "UPDATE " table " SET " column " = max(own.start, " column                                     \
    " - own.counted)"                                                                              \
    " FROM (SELECT series AS of_series, rounds_before AS start, counted_rounds AS counted"         \
    "  FROM run WHERE id = ?1) AS own WHERE " series " = own.of_series AND " column " > own.start"

void deletion_leave_series(const struct run_deletion *deletion) {
    static const char *const statements[] = {
        WITHOUT_OWN_ROUNDS("series", "rounds", "id"),
        WITHOUT_OWN_ROUNDS("series", "rounds_before_tip", "id"),
        WITHOUT_OWN_ROUNDS("race_series", "rounds_before", "series"),
        WITHOUT_OWN_ROUNDS("run", "rounds_before", "series"),
        // If the run came before the race's code changed, this only puts off calling it fixed.
        "UPDATE race_series SET misses = max(0, misses - (SELECT counted_rounds FROM run"
        " WHERE id = ?1))"
        " WHERE series = (SELECT series FROM run WHERE id = ?1) AND misses > 0 AND last_run < ?1",
        "UPDATE race SET is_quiet = 0 WHERE project = (SELECT project FROM run WHERE id = ?1)"
        " AND is_quiet AND NOT EXISTS (SELECT 1 FROM race_series WHERE race = race.id"
        " AND misses > 0)",
    };
    deletion_run_all(deletion, statements, COUNT(statements));
    struct value series = SQL_INT(deletion->series), run = SQL_INT(deletion->run);
    struct run_code tip =
        choose_tip(deletion, db_query(deletion->db,
                                      "SELECT id FROM run WHERE series = ?1 AND id != ?2"
                                      " AND repeat_of IS NULL ORDER BY id DESC LIMIT ?3",
                                      series, run, SQL_INT(TIP_CANDIDATES_MAX)));
    db_run(deletion->db,
           "UPDATE series SET tip_run = ?3,"
           " rounds_before_tip = ifnull((SELECT rounds_before FROM run WHERE id = ?3), rounds)"
           " WHERE id = ?1 AND tip_run = ?2",
           series, run, SQL_ID(tip.run));
}

// Code from before a fix is judged known, so any other status may have been the race's return.
static void undo_return(const struct run_deletion *deletion, const site_vec *sites) {
    const struct site *site = sites->items[0];
    if (!state_has_fix(&site->state) || site->state.fix.last_run >= deletion->run)
        return;
    SCOPED(query_release)
    struct query others = db_query(deletion->db,
                                   "SELECT count(*), max(is_baseline OR revision = '') FROM hit"
                                   " CROSS JOIN run ON run.id = hit.run"
                                   " WHERE race = ?1 AND run > ?2 AND run != ?3 AND status != ?4",
                                   SQL_INT(site->race->id), SQL_INT(site->state.fix.last_run),
                                   SQL_INT(deletion->run), SQL_INT(STATUS_KNOWN));
    if (!query_next(&others) || query_int(&others, 1))
        return;
    bool was_regressed = site->state.fix.phase == FIX_REGRESSED;
    sites_apply(sites, &(struct event){.type = EVENT_RETURN_DELETED,
                                       .fix.has_returned = query_int(&others, 0) > 0});
    if (was_regressed)
        db_run(deletion->db,
               "DELETE FROM decision WHERE id = (SELECT max(id) FROM decision"
               " WHERE race = ?1 AND action = 'regressed')",
               SQL_INT(site->race->id));
}

void deletion_undo_returns(const struct run_deletion *deletion) {
    struct db *db = deletion->db;
    struct race_graph *graph = graph_open(db, deletion->arena, deletion->project, STR(""));
    id_vec races = query_ids(
        db_query(db,
                 "SELECT DISTINCT hit.race FROM hit CROSS JOIN site ON site.race = hit.race"
                 " CROSS JOIN site_state ON site_state.site = site.id WHERE run = ?1"
                 " AND status != ?2 AND has_returned",
                 SQL_INT(deletion->run), SQL_INT(STATUS_KNOWN)),
        deletion->arena);
    VEC_EACH (id, &races) {
        struct race *race = graph_load_race(graph, *id);
        site_groups groups = race ? race_sites_by_fix(deletion->arena, race) : (site_groups){0};
        VEC_EACH (sites, &groups)
            undo_return(deletion, sites);
    }
    graph_save(db, graph, &(struct graph_saving){.project = deletion->project});
}
