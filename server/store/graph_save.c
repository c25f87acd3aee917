#include "server/store/graph_load.h"

#include "common/buffer.h"
#include "server/races/race_state.h"
#include "server/races/title.h"
#include "server/store/races.h"
#include "server/store/series.h"
#include "server/store/states.h"
#include "server/store/tests.h"

struct saver {
    struct db *db;
    struct race_graph *graph;
    const struct graph_saving *saving;
};

#define SUMMARY_COLUMNS                                                                            \
    "state, is_accepted, is_quiet, is_regressed, fixed_commit, ignored_until, ignore_reason,"      \
    " rule_reason"
#define SUMMARY_VALUES(race, summary)                                                              \
    SQL_TEXT(str_from(race_state_name((summary).state))), SQL_INT((summary).is_accepted),          \
        SQL_INT((summary).is_quiet), SQL_INT((summary).is_regressed),                              \
        SQL_TEXT((summary).fixed_commit), SQL_ID((summary).ignore.until),                          \
        SQL_TEXT((summary).ignore.reason),                                                         \
        (race)->has_rule ? SQL_TEXT((race)->rule_reason) : SQL_ID(0)

static void insert_race(const struct saver *saver, struct race *race) {
    SCOPED(arena_release) struct arena scratch = {0};
    struct str title = (race->has_namesake ? race_title_with_places : race_title)(&scratch, race);
    for (unsigned attempt = 0;
         race->name.len == 0 || race_find(saver->db, saver->saving->project, race->name); attempt++)
        race->name = race_propose_name(saver->graph->arena, race, attempt);
    struct race_summary summary = race_summarize(race);
    db_run(saver->db,
           "INSERT INTO race (project, name, kind, is_set, title, is_known, report_count,"
           " first_run, last_run, " SUMMARY_COLUMNS
           ")"
           " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16)",
           SQL_INT(saver->saving->project), SQL_TEXT(race->name), SQL_TEXT(race->kind),
           SQL_INT(race->is_set), SQL_TEXT(title), SQL_INT(race->is_known),
           SQL_INT(race->added_reports), SQL_ID(saver->saving->run), SUMMARY_VALUES(race, summary));
    race->id = db_last_id(saver->db);
    struct str text = race_search_text(&scratch, race, title);
    db_run(saver->db, "INSERT INTO race_text VALUES (?1, ?2)", SQL_INT(race->id), SQL_TEXT(text));
}

static int compare_sites(const void *a, const void *b) {
    // A site that is not stored yet has the id 0, which becomes the largest.
    uint64_t left = (uint64_t)(*(struct site *const *)a)->id - 1;
    uint64_t right = (uint64_t)(*(struct site *const *)b)->id - 1;
    return (left > right) - (left < right);
}

static void update_race(const struct saver *saver, struct race *race, struct arena *scratch) {
    graph_load_members(saver->graph, race);
    if (race->sites.count == 0)
        return;
    VEC_SORT(&race->sites, compare_sites);
    struct str title = race_title(scratch, race);
    // A title keeps its places, as its namesake may not be in this graph.
    if (race->has_namesake ||
        db_run(saver->db,
               "SELECT instr(title, ?2 || '" TITLE_PLACES_START "') = 1 FROM race WHERE id = ?1",
               SQL_INT(race->id), SQL_TEXT(title)))
        title = race_title_with_places(scratch, race);
    struct str text = race_search_text(scratch, race, title);
    struct race_summary summary = race_summarize(race);
    db_run(saver->db,
           "UPDATE race SET title = ?2, is_known = is_known OR ?3, (" SUMMARY_COLUMNS
           ") = (?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11) WHERE id = ?1",
           SQL_INT(race->id), SQL_TEXT(title), SQL_INT(race->is_known),
           SUMMARY_VALUES(race, summary));
    if (race->forgets_absences)
        race_forget_absences(saver->db, race->id);
    db_run(saver->db, "WITH renewed AS (SELECT ?2 || " RACE_TESTS_TEXT("?1") " AS text)"
           " UPDATE race_text SET text = renewed.text FROM renewed"
           " WHERE race = ?1 AND race_text.text != renewed.text",
           SQL_INT(race->id), SQL_TEXT(text));
}

static void save_race(const struct saver *saver, struct race *race) {
    SCOPED(arena_release) struct arena scratch = {0};
    if (race->id == 0)
        return;
    if (race->is_changed)
        update_race(saver, race, &scratch);
    if (race->added_reports > 0)
        db_run(saver->db,
               "UPDATE race SET report_count = report_count + ?2, last_run = ?3 WHERE id = ?1",
               SQL_INT(race->id), SQL_INT(race->added_reports), SQL_INT(saver->saving->run));
}

#define SITE_COLUMNS                                                                               \
    "race, kind, function, short_function, callee, inlined_into, library, path, line, is_vague,"   \
    " file_hash, tree, definition, tokens_before, tokens, tokens_after, twins, scope, is_split,"   \
    " is_accepted, first_column, expression, data, writes, reported, data_key"
#define SITE_VALUES                                                                                \
    "?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?19, ?20, ?21, ?22," \
    " ?23, ?24, ?25, ?26, ?27, ?28"

static void save_site(const struct saver *saver, struct site *site) {
    const struct location *location = &site->location;
    const struct anchor *anchor = &site->anchor;
    const struct value *values = SQL_VALUES(
        SQL_ID(site->id), SQL_INT(saver->saving->project), SQL_INT(site->race->id),
        SQL_TEXT(location->kind), SQL_TEXT(location->function),
        SQL_TEXT(function_short(location->function)), SQL_TEXT(location->callee),
        SQL_TEXT(location->inlined_into), SQL_TEXT(location->library), SQL_TEXT(location->path),
        SQL_INT(location->line), SQL_INT(location->precision), SQL_TEXT(location->file_hash),
        SQL_ID(site->tree), SQL_TEXT(anchor->definition), SQL_TEXT(anchor->before),
        SQL_TEXT(anchor->tokens), SQL_TEXT(anchor->after), SQL_TEXT(anchor->twins),
        SQL_TEXT(anchor->scope), SQL_INT(site->is_split), SQL_INT(site->state.is_accepted),
        SQL_INT(location->column), SQL_TEXT(location->expression), SQL_TEXT(location->data),
        SQL_INT(location->writes), SQL_TEXT(location->reported), SQL_TEXT(anchor->data));
    if (site->id) {
        db_run_with(saver->db,
                    "UPDATE site SET (" SITE_COLUMNS ") = (" SITE_VALUES ") WHERE id = ?1", values);
        return;
    }
    db_run_with(saver->db,
                "INSERT INTO site (id, project, " SITE_COLUMNS ") VALUES (?1, ?2, " SITE_VALUES ")",
                values);
    site->id = db_last_id(saver->db);
}

static void insert_pair(const struct saver *saver, struct pair *pair) {
    SCOPED(buffer_release) struct buffer ids = {0};
    SCOPED(buffer_release) struct buffer copy = {0};
    // Rulings borrow the pair's sites in their own order.
    buffer_add(&copy, (struct str){(const char *)pair->sites.items,
                                   pair->sites.count * sizeof(struct site *)});
    struct site **sites = (struct site **)(void *)copy.ptr;
    array_sort(sites, pair->sites.count, sizeof(struct site *), compare_sites);
    for (size_t i = 0; i < pair->sites.count; i++)
        buffer_format(&ids, "%c%lld", i == 0 ? '[' : ',', (long long)sites[i]->id);
    buffer_add_char(&ids, ']');
    db_run(saver->db,
           "INSERT INTO pair (race, sites, sample, sample_key, report_count, is_accepted,"
           " ignored_until) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
           SQL_INT(pair->race->id), SQL_TEXT(buffer_str(&ids)), SQL_ID(pair->sample),
           SQL_TEXT(pair->sample_key), SQL_INT(pair->added_reports),
           SQL_INT(pair->state.is_accepted), SQL_INT(pair->state.ignore.until));
    pair->id = db_last_id(saver->db);
}

static void save_pair(const struct saver *saver, struct pair *pair) {
    if (pair->id == 0)
        insert_pair(saver, pair);
    else if (pair->is_dropped)
        db_run(saver->db, "DELETE FROM pair WHERE id = ?1", SQL_INT(pair->id));
    else
        db_run(saver->db,
               "UPDATE pair SET race = ?2, sample = ?3, sample_key = ?4,"
               " report_count = report_count + ?5, is_accepted = ?6, ignored_until = ?7"
               " WHERE id = ?1",
               SQL_INT(pair->id), SQL_INT(pair->race->id), SQL_ID(pair->sample),
               SQL_TEXT(pair->sample_key), SQL_INT(pair->added_reports),
               SQL_INT(pair->state.is_accepted), SQL_INT(pair->state.ignore.until));
}

static void save_showing(const struct saver *saver, const struct pair *pair) {
    const struct showing *showing = &pair->showing;
    if (showing->is_changed)
        db_run(saver->db, "INSERT OR REPLACE INTO pair_shown VALUES (?1, ?2, ?3, ?4, ?5)",
               SQL_INT(pair->id), SQL_TEXT(saver->saving->base), SQL_TEXT(showing->commit),
               SQL_ID(showing->tree), SQL_ID(showing->tree_before));
}

static void add_races(const struct saver *saver) {
    int64_t first = 0;
    VEC_EACH (race, &saver->graph->races) {
        if ((*race)->id || (*race)->merged_into)
            continue;
        insert_race(saver, *race);
        first = first ? first : (*race)->id;
    }
    // In one statement, as the index writes out its buffer after each.
    if (first)
        db_run(saver->db,
               "INSERT INTO race_search (rowid, text) SELECT race, text FROM race_text"
               " WHERE race >= ?1",
               SQL_INT(first));
}

// A race that has absorbed many is recounted once.
static void merge_races(const struct saver *saver) {
    SCOPED(arena_release) struct arena scratch = {0};
    struct map survivors = {0};
    VEC_EACH (race, &saver->graph->races) {
        if (!(*race)->merged_into || !(*race)->id || (*race)->is_merge_saved)
            continue;
        (*race)->is_merge_saved = true;
        struct race *survivor = race_survivor(*race);
        race_absorb(saver->db, survivor->id, (*race)->id);
        map_entry(&scratch, &survivors, MAP_KEY(survivor->id))->value = survivor;
    }
    MAP_EACH (entry, &survivors)
        race_recount(saver->db, ((const struct race *)entry->value)->id);
}

static void clear_marks(struct race_graph *graph) {
    VEC_EACH (race, &graph->races) {
        (*race)->is_changed = (*race)->forgets_absences = false;
        (*race)->added_reports = 0;
    }
    VEC_EACH (site, &graph->sites)
        (*site)->is_changed = false;
    VEC_EACH (pair, &graph->pairs) {
        (*pair)->is_changed = (*pair)->showing.is_changed = false;
        (*pair)->added_reports = 0;
    }
}

void graph_save(struct db *db, struct race_graph *graph, const struct graph_saving *saving) {
    const struct saver saver = {db, graph, saving};
    VEC_EACH (site, &graph->sites)
        (*site)->race->is_changed |= (*site)->is_changed;
    merge_races(&saver);
    races_find_namesakes(graph);
    // Opening a race can add others to the graph, so this loop counts.
    for (size_t i = 0; i < graph->races.count; i++) {
        if (!graph->races.items[i]->merged_into)
            save_race(&saver, graph->races.items[i]);
    }
    add_races(&saver);
    VEC_EACH (site, &graph->sites) {
        if ((*site)->is_changed)
            save_site(&saver, *site);
    }
    VEC_EACH (pair, &graph->pairs) {
        if ((*pair)->is_changed || (*pair)->added_reports > 0)
            save_pair(&saver, *pair);
    }
    VEC_EACH (pair, &graph->pairs)
        save_showing(&saver, *pair);
    VEC_EACH (site, &graph->sites) {
        if ((*site)->is_changed)
            site_state_save(db, *site);
    }
    clear_marks(graph);
}

void site_remember_position(struct db *db, struct str position_key, int64_t site) {
    db_run(db, "INSERT OR IGNORE INTO site_at VALUES (?1, ?2, (SELECT max(id) FROM run))",
           SQL_TEXT(position_key), SQL_INT(site));
}
