#include "server/maintenance/old_runs.h"

#include "server/maintenance/tables.h"

enum { BATCH_RUNS = 200, NEWEST_KEPT = 100 };

#define KEEP_RUNS(select) "DELETE FROM old_run WHERE id IN (" select ")"

static const char *const needed_by_verdicts[] = {
    KEEP_RUNS("SELECT tip_run FROM baseline UNION ALL SELECT run FROM webhook_delivery"),
    KEEP_RUNS("SELECT tip_run FROM series WHERE is_baseline"),
    // A race is fixed only once every suite that has shown it misses it.
    KEEP_RUNS("SELECT last_run FROM series CROSS JOIN race_series ON series = series.id"
              " WHERE is_baseline"),
    // Branches are compared with the baseline's code, for as long as its list of files is kept.
    KEEP_RUNS("SELECT max(id) FROM run WHERE id IN old_run AND is_baseline"
              " AND tree IN (SELECT id FROM content) GROUP BY tree, revision, branch, verdict"),
    // A copy of a fix is told by the code before and after it.
    KEEP_RUNS("SELECT (SELECT max(run) FROM hit WHERE race = site.race AND run <= fix_run)"
              " FROM site_state CROSS JOIN site ON site.id = site WHERE fix_phase != 0"),
    KEEP_RUNS("SELECT run.id FROM site_state CROSS JOIN site ON site.id = site CROSS JOIN run"
              " WHERE fix_phase != 0 AND fixed_commit != '' AND run.project = site.project"
              " AND revision >= fixed_commit AND revision < fixed_commit || char(127)"),
};

static const char *const choose_races[] = {
    "DELETE FROM old_race",
    "INSERT INTO old_race SELECT id FROM race"
    " WHERE last_run IN old_run AND merged_into IS NULL AND NOT is_known"
    " AND NOT EXISTS (SELECT 1 FROM hit WHERE race = race.id AND run NOT IN old_run)"
    " AND NOT EXISTS (SELECT 1 FROM site WHERE race = race.id"
    "  AND (is_accepted OR is_split OR id IN (SELECT site FROM site_state)))",
    // Only racebook's own merges are no act of a person.
    "DELETE FROM old_race WHERE id IN (SELECT ifnull(merged_into, race.id) FROM decision"
    " CROSS JOIN race ON race.id = decision.race WHERE action != 'merge' OR actor != '')",
    // After a split, another race's pair may hold one of its sites.
    "DELETE FROM old_race WHERE id IN (SELECT site.race FROM pair, json_each(sites)"
    " CROSS JOIN site ON site.id = value WHERE site.race != pair.race)",
    "INSERT INTO old_race SELECT id FROM race WHERE merged_into IN old_race",
};

static const char *const referred_to[] = {
    KEEP_RUNS("SELECT first_run FROM race WHERE id NOT IN old_race"
              " UNION ALL SELECT last_run FROM race WHERE id NOT IN old_race"),
    KEEP_RUNS("SELECT run FROM pair CROSS JOIN sample ON sample.id = pair.sample"
              " WHERE race NOT IN old_race"),
    KEEP_RUNS("SELECT repeat_of FROM run WHERE repeat_of IS NOT NULL AND id NOT IN old_run"),
};

// Gives the rows that they changed.
static int64_t run_all(struct db *db, const char *const statements[], size_t count) {
    int64_t changes = 0;
    for (size_t i = 0; i < count; i++) {
        db_run(db, statements[i]);
        changes += db_changes(db);
    }
    return changes;
}

void old_runs_begin_choice(struct db *db) {
    db_run(db, "CREATE TEMP TABLE IF NOT EXISTS old_run (id INTEGER PRIMARY KEY)");
    db_run(db, "CREATE TEMP TABLE IF NOT EXISTS old_race (id INTEGER PRIMARY KEY)");
    db_run(db, "DELETE FROM old_run");
    db_run(db, "DELETE FROM old_race");
}

void old_runs_remove_chosen(struct db *db) {
    for (const struct table *table = tables; table->name; table++) {
        if (table->removal)
            db_run(db, table->removal);
    }
}

bool old_runs_remove_some(struct db *db, struct old_runs *progress) {
    progress->last_seen = db_run(db,
                                 "SELECT max(id) FROM (SELECT id FROM run WHERE id > ?1"
                                 " AND id NOT IN (SELECT run FROM log) ORDER BY id LIMIT ?2)",
                                 SQL_INT(progress->last_seen), SQL_INT(BATCH_RUNS));
    if (progress->last_seen == 0)
        return false;
    old_runs_begin_choice(db);
    db_run(db,
           "INSERT INTO old_run SELECT id FROM run WHERE id <= ?1"
           " AND ifnull(repeat_of, id) NOT IN (SELECT run FROM log) AND number + ?2 <="
           " (SELECT max(number) FROM run AS newest WHERE newest.project = run.project)",
           SQL_INT(progress->last_seen), SQL_INT(NEWEST_KEPT));
    run_all(db, needed_by_verdicts, COUNT(needed_by_verdicts));
    // A run that stays keeps its races, and those may keep further runs.
    do
        run_all(db, choose_races, COUNT(choose_races));
    while (run_all(db, referred_to, COUNT(referred_to)) > 0);
    progress->removed_runs += db_run(db, "SELECT count(*) FROM old_run");
    progress->removed_races +=
        db_run(db, "SELECT count(*) FROM race WHERE id IN old_race AND merged_into IS NULL");
    // These rows were noted before the table said for which run.
    db_run(db, "DELETE FROM site_at WHERE run = 0");
    old_runs_remove_chosen(db);
    return true;
}

void old_runs_remove_commits(struct db *db, int64_t project) {
    db_run(db,
           "WITH RECURSIVE needed (id) AS ("
           " SELECT revision FROM run WHERE project = ?1"
           " UNION SELECT child FROM site_state CROSS JOIN site ON site.id = site"
           "  CROSS JOIN ancestry ON ancestry.project = ?1"
           "  WHERE site.project = ?1 AND fixed_commit != ''"
           "  AND child >= fixed_commit AND child < fixed_commit || char(127)"
           " UNION SELECT child FROM site_state CROSS JOIN ancestry ON ancestry.project = ?1"
           "  WHERE copies != '' AND instr(copies, child)"
           " UNION SELECT revision FROM pair_shown"
           " UNION SELECT changed_commit FROM race_series WHERE changed_commit IS NOT NULL"
           " UNION SELECT parent FROM needed CROSS JOIN ancestry ON project = ?1 AND child = "
           "needed.id)"
           " DELETE FROM ancestry WHERE project = ?1 AND child NOT IN needed",
           SQL_INT(project));
}
