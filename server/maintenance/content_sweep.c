#include "server/maintenance/content_sweep.h"

#include "common/tree_text.h"
#include "server/database/column.h"
#include "server/maintenance/retention.h"
#include "server/store/content.h"

// A branch that left the baseline before these is compared with its tip alone, which is stricter.
enum { FORK_TREES_MAX = 500 };

enum need { NEED_NOTHING, NEED_TEXT, NEED_PARTS, NEED_SOURCES };

struct content_row {
    int64_t id;
    bool is_old;
    enum need need;
};

struct content_sweep {
    struct arena *arena;
    struct db *db;
    int64_t project, last_row;
    struct map by_hash, by_id; // To struct content_row.
};

// Trees whose sources may still be shown or compared, or have a site followed in them.
static const char shown_trees[] =
    "SELECT tree FROM ("
    " SELECT tree FROM run WHERE project = ?1 AND ("
    "  coalesce(repeat_of, id) IN (SELECT run FROM log)"
    "  OR id IN (SELECT run FROM sample)"
    "  OR id IN (SELECT tip_run FROM series WHERE project = ?1 AND is_baseline))"
    " UNION SELECT tree FROM site WHERE project = ?1"
    " UNION SELECT run.tree FROM baseline JOIN run ON run.id = tip_run WHERE baseline.project = ?1"
    " UNION SELECT value FROM site CROSS JOIN site_state ON site_state.site = site.id,"
    "  json_each(json_array(accepted_tree, ignored_tree, racy_tree,"
    "   (SELECT tree FROM run WHERE project = ?1 AND revision = fixed_commit"
    "    AND revision != '' AND NOT is_modified AND tree)))"
    "  WHERE project = ?1"
    " UNION SELECT value FROM race CROSS JOIN pair ON pair.race = race.id"
    "  CROSS JOIN pair_shown ON pair_shown.pair = pair.id,"
    "  json_each(json_array(tree, tree_before)) WHERE project = ?1"
    " UNION SELECT accepted_tree FROM project WHERE id = ?1"
    " UNION SELECT tree FROM build_sources JOIN binary USING (project, build_id) WHERE project = ?1"
    ") WHERE tree IS NOT NULL";

// Trees that later runs are compared with.
static const char compared_trees[] =
    "SELECT tree FROM ("
    " SELECT tree FROM (SELECT tree FROM run WHERE project = ?1 AND is_baseline"
    "  GROUP BY tree ORDER BY max(number) DESC LIMIT ?2)"
    " UNION SELECT tree FROM run WHERE id IN ("
    "  SELECT max(id) FROM run WHERE project = ?1 AND is_baseline AND verdict = 'pass'"
    "   GROUP BY branch"
    "  UNION SELECT (SELECT max(run) FROM hit WHERE race = race.id)"
    "   FROM race WHERE project = ?1)"
    ") WHERE tree IS NOT NULL";

static void read_new_rows(struct content_sweep *sweep) {
    SCOPED(query_release)
    struct query rows =
        db_query(sweep->db,
                 "SELECT id, hash, created_at < unixepoch() - ?3 FROM content"
                 " WHERE project = ?1 AND id > ?2",
                 SQL_INT(sweep->project), SQL_INT(sweep->last_row), SQL_INT(RETENTION_GRACE_S));
    int64_t last_row = sweep->last_row;
    while (query_next(&rows)) {
        struct content_row *row = ARENA_NEW(sweep->arena, struct content_row, 1);
        *row = (struct content_row){.id = query_int(&rows, 0), .is_old = query_int(&rows, 2)};
        map_entry(sweep->arena, &sweep->by_hash, query_bytes(&rows, 1))->value = row;
        map_entry(sweep->arena, &sweep->by_id, MAP_KEY(row->id))->value = row;
        last_row = row->id > last_row ? row->id : last_row;
    }
    sweep->last_row = last_row;
}

// Trees share most of their parts, and each is read once. Accepts NULL.
static void keep(struct content_sweep *sweep, struct content_row *row, enum need need,
                 size_t depth) {
    if (!row || row->need >= need)
        return;
    row->need = need;
    SCOPED(arena_release) struct arena scratch = {0};
    struct str text, line, field;
    if (need == NEED_TEXT || !content_get(sweep->db, &scratch, row->id, &text))
        return;
    while (str_next(&text, '\n', &line)) {
        if (need == NEED_SOURCES && str_eat(&line, STR("file ")) && str_next(&line, ' ', &field))
            keep(sweep, map_get(&sweep->by_hash, field), NEED_TEXT, depth);
        else if (depth < TREE_PREFIX_MAX_LEN && str_eat(&line, STR("part ")) &&
                 str_next(&line, ' ', &field) && str_next(&line, ' ', &field))
            keep(sweep, map_get(&sweep->by_hash, field), need, depth + 1);
    }
}

static void keep_trees(struct content_sweep *sweep, struct query query, enum need need) {
    id_vec trees = query_ids(query, sweep->arena);
    VEC_EACH (id, &trees)
        keep(sweep, map_get(&sweep->by_id, MAP_KEY(*id)), need, 0);
}

static void keep_needed(struct content_sweep *sweep) {
    struct db *db = sweep->db;
    struct value project = SQL_INT(sweep->project);
    read_new_rows(sweep);
    keep_trees(sweep, db_query(db, shown_trees, project), NEED_SOURCES);
    keep_trees(sweep, db_query(db, compared_trees, project, SQL_INT(FORK_TREES_MAX)), NEED_PARTS);
    // A top that stays for its youth must keep its parts, however old they are.
    id_vec tops = query_ids(
        db_query(db, "SELECT DISTINCT tree FROM run WHERE project = ?1 AND tree NOT NULL", project),
        sweep->arena);
    VEC_EACH (id, &tops) {
        struct content_row *row = map_get(&sweep->by_id, MAP_KEY(*id));
        if (row && !row->is_old)
            keep(sweep, row, NEED_PARTS, 0);
    }
}

struct content_sweep *content_sweep_begin(struct db *db, struct arena *arena, int64_t project) {
    struct content_sweep *sweep = ARENA_NEW(arena, struct content_sweep, 1);
    *sweep = (struct content_sweep){.arena = arena, .db = db, .project = project};
    keep_needed(sweep);
    return sweep;
}

int64_t content_sweep_finish(struct content_sweep *sweep, struct db *db) {
    sweep->db = db;
    db_run(db,
           "DELETE FROM build_sources WHERE project = ?1"
           " AND build_id NOT IN (SELECT build_id FROM binary WHERE project = ?1)",
           SQL_INT(sweep->project));
    keep_needed(sweep);
    SCOPED(query_release)
    struct query held = db_query(db, "SELECT DISTINCT file_hash FROM site WHERE project = ?1",
                                 SQL_INT(sweep->project));
    while (query_next(&held))
        keep(sweep, map_get(&sweep->by_hash, query_bytes(&held, 0)), NEED_TEXT, 0);
    int64_t count = 0;
    MAP_EACH (entry, &sweep->by_id) {
        const struct content_row *row = entry->value;
        if (row->is_old && row->need == NEED_NOTHING) {
            db_run(db, "DELETE FROM content WHERE id = ?1", SQL_INT(row->id));
            count++;
        }
    }
    return count;
}
