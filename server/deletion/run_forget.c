// Forgets the pairs, sites and races that only a deleted run showed (run_steps.h).
#include "server/deletion/run_steps.h"

#include "server/database/column.h"

enum { NAMED_RACES_MAX = 10 };

#define EMPTY_SET(name)                                                                            \
    "CREATE TEMP TABLE IF NOT EXISTS " name " (id INTEGER PRIMARY KEY)", "DELETE FROM " name
#define HAS_FIXED_SITE                                                                             \
    "EXISTS (SELECT 1 FROM json_each(sites) CROSS JOIN site_state ON site = value WHERE "          \
    "fix_phase != 0)"

static const char *const choose_pairs[] = {
    EMPTY_SET("touched_race"),
    EMPTY_SET("lone_pair"),
    EMPTY_SET("lone_site"),
    "INSERT INTO touched_race SELECT DISTINCT race FROM hit WHERE run = ?1",
    // More reports than these tell of a run that retention has removed.
    "INSERT INTO lone_pair SELECT id FROM (SELECT pair AS id, sum(report_count) AS reports FROM hit"
    "  WHERE run = ?1 GROUP BY pair) CROSS JOIN pair USING (id) WHERE report_count <= reports"
    " AND NOT EXISTS (SELECT 1 FROM hit INDEXED BY hit_by_race"
    "  WHERE race = pair.race AND hit.pair = pair.id AND run != ?1)",
};

static const char *const choose_the_rest[] = {
    "DELETE FROM lone_pair WHERE (SELECT " HAS_FIXED_SITE
    " FROM pair WHERE pair.id = lone_pair.id)",
    // After a split, a pair of another race can hold the site. A link has no reports.
    "INSERT INTO lone_site SELECT value FROM pair, json_each(sites) WHERE pair.id IN lone_pair"
    " EXCEPT SELECT value FROM race CROSS JOIN pair ON pair.race = race.id, json_each(sites)"
    " WHERE project = (SELECT project FROM run WHERE id = ?1) AND pair.id NOT IN lone_pair"
    " AND pair.report_count > 0",
    // The checkout's baseline file has these too.
    "DELETE FROM lone_site WHERE (SELECT is_mirrored FROM site WHERE site.id = lone_site.id)",
    "INSERT OR IGNORE INTO lone_pair SELECT pair.id FROM race"
    " CROSS JOIN pair ON pair.race = race.id, json_each(sites)"
    " WHERE project = (SELECT project FROM run WHERE id = ?1) AND pair.report_count = 0"
    " AND value IN lone_site",
    "INSERT OR IGNORE INTO touched_race SELECT race FROM site WHERE id IN lone_site"
    " UNION SELECT race FROM pair WHERE id IN lone_pair",
    "INSERT INTO old_race SELECT id FROM touched_race AS touched"
    " WHERE NOT EXISTS (SELECT 1 FROM site WHERE race = touched.id AND site.id NOT IN lone_site)"
    " AND NOT EXISTS (SELECT 1 FROM pair WHERE race = touched.id AND pair.id NOT IN lone_pair)",
};

static const char *const forget[] = {
    "INSERT INTO old_race SELECT id FROM race WHERE merged_into IN old_race",
    "DELETE FROM touched_race WHERE id IN old_race",
    "DELETE FROM site_at WHERE site IN lone_site",
    "DELETE FROM pair WHERE id IN lone_pair",
    "DELETE FROM site WHERE id IN lone_site",
};

// Forgotten, a fixed race could return as a rare side of a known one, or by a baseline file, and
// pass.
static void warn_of_fixes(struct run_deletion *deletion) {
    str_vec names =
        query_strs(db_query(deletion->db,
                            "SELECT name FROM race WHERE id IN (SELECT race FROM pair"
                            " WHERE id IN lone_pair AND " HAS_FIXED_SITE ") ORDER BY id"),
                   deletion->arena);
    for (size_t i = 0; i < names.count && i < NAMED_RACES_MAX; i++)
        VEC_PUSH(
            deletion->arena, &deletion->result.warnings,
            arena_format(
                deletion->arena,
                "Race %.*s stays without its report, so that a regression of its fix still fails.",
                STR_ARG(names.items[i])));
    if (names.count > NAMED_RACES_MAX)
        VEC_PUSH(deletion->arena, &deletion->result.warnings,
                 arena_format(deletion->arena, "So do %zu more fixed races.",
                              names.count - NAMED_RACES_MAX));
}

// A race that goes loses its whole history. One that stays loses what was decided of the parts that
// go.
static void list_lost_decisions(struct run_deletion *deletion) {
    struct arena *arena = deletion->arena;
    SCOPED(query_release)
    struct query rows = db_query(
        deletion->db,
        "WITH lost (race, action) AS ("
        " SELECT ifnull(merged_into, race.id), action FROM race"
        " CROSS JOIN decision ON decision.race = race.id"
        "  WHERE (race.id IN old_race OR merged_into IN old_race) AND actor != ''"
        " UNION SELECT race, 'accept' FROM site WHERE id IN lone_site AND is_accepted"
        " UNION SELECT race, 'ignore' FROM site CROSS JOIN site_state ON site = site.id"
        "  WHERE site.id IN lone_site AND ignored_until"
        " UNION SELECT race, CASE WHEN report_count = 0 THEN 'merge'"
        " WHEN is_accepted THEN 'accept' ELSE 'ignore' END"
        "  FROM pair WHERE id IN lone_pair AND (is_accepted OR ignored_until OR report_count = 0))"
        " SELECT name, title, group_concat(action) FROM lost CROSS JOIN race ON race.id = lost.race"
        " GROUP BY race.id ORDER BY race.id");
    while (query_next(&rows))
        VEC_PUSH(arena, &deletion->result.lost_decisions,
                 (struct lost_decision){query_str(&rows, 0, arena), query_str(&rows, 1, arena),
                                        query_str(&rows, 2, arena)});
}

void deletion_forget(struct run_deletion *deletion) {
    deletion_run_all(deletion, choose_pairs, COUNT(choose_pairs));
    warn_of_fixes(deletion);
    deletion_run_all(deletion, choose_the_rest, COUNT(choose_the_rest));
    deletion->result.forgotten_races = db_run(deletion->db, "SELECT count(*) FROM old_race");
    list_lost_decisions(deletion);
    deletion_run_all(deletion, forget, COUNT(forget));
}
