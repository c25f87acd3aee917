#include "server/store/graph_load.h"

#include "server/store/states.h"

struct graph_loader {
    struct race_graph graph;
    struct db *db;
    int64_t project;
    struct str base;
    struct map races, sites, pairs; // By id.
};

#define SELECT_SITES                                                                               \
    "SELECT site.id, race, kind, function, callee, inlined_into, library, path, file_hash, line,"  \
    " is_vague, definition, tokens_before, tokens, tokens_after, twins, tree, is_accepted,"        \
    " EXISTS (SELECT 1 FROM site_state WHERE site = site.id),"                                     \
    " is_split, scope, first_column, expression, data, writes, reported, data_key "                \
    "FROM "

static struct race *load_race(struct graph_loader *loader, int64_t id) {
    struct race *race = map_get(&loader->races, MAP_KEY(id));
    if (race)
        return race_survivor(race);
    struct arena *arena = loader->graph.arena;
    SCOPED(query_release)
    struct query q =
        db_query(loader->db,
                 "SELECT name, kind, is_set, is_known, is_quiet, rule_reason IS NOT NULL,"
                 " rule_reason FROM race WHERE id = ?1",
                 SQL_INT(id));
    if (!query_next(&q))
        return NULL;
    race = graph_add_race(&loader->graph, (struct race){
                                              .id = id,
                                              .name = query_str(&q, 0, arena),
                                              .kind = query_str(&q, 1, arena),
                                              .is_set = query_int(&q, 2),
                                              .is_known = query_int(&q, 3),
                                              .is_quiet = query_int(&q, 4),
                                              .has_rule = query_int(&q, 5),
                                              .rule_reason = query_str(&q, 6, arena),
                                          });
    return map_entry(arena, &loader->races, MAP_KEY(id))->value = race;
}

static struct site *read_site(struct graph_loader *loader, struct query *q) {
    struct arena *arena = loader->graph.arena;
    int64_t id = query_int(q, 0);
    struct site *loaded = map_get(&loader->sites, MAP_KEY(id));
    struct race *race = loaded ? NULL : load_race(loader, query_int(q, 1));
    if (!race)
        return loaded;
    struct site site = {
        .id = id,
        .race = race,
        .location = {query_str(q, 2, arena), query_str(q, 3, arena), query_str(q, 4, arena),
                     query_str(q, 5, arena), query_str(q, 6, arena), query_str(q, 7, arena),
                     query_str(q, 8, arena), (uint32_t)query_int(q, 9),
                     (enum precision)query_int(q, 10), (uint32_t)query_int(q, 21),
                     query_str(q, 22, arena), query_str(q, 23, arena), query_int(q, 24),
                     query_str(q, 25, arena)},
        .anchor = {query_str(q, 11, arena), query_str(q, 12, arena), query_str(q, 13, arena),
                   query_str(q, 14, arena), query_str(q, 15, arena), query_str(q, 20, arena),
                   query_str(q, 26, arena)},
        .tree = query_int(q, 16),
        .state.is_accepted = query_int(q, 17),
        .has_stored_state = query_int(q, 18),
        .is_split = query_int(q, 19),
    };
    if (site.has_stored_state)
        site_state_load(loader->db, arena, &site);
    loaded = graph_add_site(&loader->graph, site);
    return map_entry(arena, &loader->sites, MAP_KEY(id))->value = loaded;
}

static struct site *load_site(struct graph_loader *loader, int64_t id) {
    struct site *site = map_get(&loader->sites, MAP_KEY(id));
    if (site)
        return site;
    SCOPED(query_release)
    struct query q = db_query(loader->db, SELECT_SITES "site WHERE id = ?1", SQL_INT(id));
    return query_next(&q) ? read_site(loader, &q) : NULL;
}

static void find_sites(void *context, enum lookup by, struct str value, site_vec *sites) {
    static const char *const statements[] = {
        [BY_PATH] = SELECT_SITES "site WHERE project = ?1 AND path = ?2",
        [BY_FUNCTION] = SELECT_SITES "site WHERE project = ?1 AND short_function = ?2",
        [BY_INLINER] =
            SELECT_SITES "site WHERE project = ?1 AND inlined_into = ?2 AND inlined_into != ''",
        [BY_POSITION] = SELECT_SITES
        "site_at CROSS JOIN site ON site.id = site_at.site"
        " WHERE place = ?2 AND project = ?1",
    };
    struct graph_loader *loader = context;
    SCOPED(query_release)
    struct query q =
        db_query(loader->db, statements[by], SQL_INT(loader->project), SQL_TEXT(value));
    while (query_next(&q)) {
        struct site *site = read_site(loader, &q);
        if (site)
            VEC_PUSH(loader->graph.arena, sites, site);
    }
}

static void find_versions(void *context, version_vec *versions) {
    struct graph_loader *loader = context;
    struct arena *arena = loader->graph.arena;
    SCOPED(query_release)
    struct query q = db_query(loader->db,
                              "SELECT DISTINCT path, file_hash FROM site"
                              " WHERE project = ?1 AND file_hash != ''",
                              SQL_INT(loader->project));
    while (query_next(&q))
        VEC_PUSH(arena, versions,
                 (struct version){query_str(&q, 0, arena), query_str(&q, 1, arena)});
}

static void read_pair(struct graph_loader *loader, struct query *q, struct race *race) {
    struct arena *arena = loader->graph.arena;
    struct pair pair = {
        .id = query_int(q, 0),
        .race = race,
        .state = {.is_accepted = query_int(q, 2),
                  .is_shown = query_int(q, 3),
                  .ignore.until = query_int(q, 4)},
        .showing = {query_str(q, 8, arena), query_int(q, 9), query_int(q, 10), false},
        .sample = query_int(q, 5),
        .sample_key = query_str(q, 6, arena),
        .is_link = query_int(q, 7) == 0,
    };
    struct str ids = query_bytes(q, 1);
    ids = str_slice(ids, 1, ids.len - 1); // As graph_save wrote them: [1,2].
    uint64_t id = 0;
    for (struct str number; str_next(&ids, ',', &number) && str_to_u64(number, 10, &id);) {
        struct site *site = load_site(loader, (int64_t)id);
        if (site)
            VEC_PUSH(arena, &pair.sites, site);
    }
    if (pair.sites.count > 0)
        map_entry(arena, &loader->pairs, MAP_KEY(pair.id))->value =
            graph_add_pair(&loader->graph, pair);
}

static void load_members(void *context, struct race *race) {
    struct graph_loader *loader = context;
    SCOPED(query_release)
    struct query sites =
        db_query(loader->db, SELECT_SITES "site WHERE race = ?1", SQL_INT(race->id));
    while (query_next(&sites))
        read_site(loader, &sites);
    SCOPED(query_release)
    struct query pairs =
        db_query(loader->db,
                 "SELECT id, sites, is_accepted, revision IS NOT NULL, ignored_until, sample,"
                 " sample_key, report_count, revision, tree, tree_before FROM pair"
                 " LEFT JOIN pair_shown ON pair = pair.id AND branch = ?2 WHERE race = ?1",
                 SQL_INT(race->id), SQL_TEXT(loader->base));
    while (query_next(&pairs))
        read_pair(loader, &pairs, race);
}

struct race_graph *graph_open(struct db *db, struct arena *arena, int64_t project,
                              struct str base) {
    struct graph_loader *loader = ARENA_NEW(arena, struct graph_loader, 1);
    *loader = (struct graph_loader){
        .graph = {.arena = arena, .backing = {loader, find_sites, find_versions, load_members}},
        .db = db,
        .project = project,
        .base = base,
    };
    return &loader->graph;
}

struct race *graph_load_race(struct race_graph *graph, int64_t id) {
    struct race *race = load_race(graph->backing.context, id);
    if (race)
        graph_load_members(graph, race);
    return race;
}

struct pair *graph_load_pair(struct race_graph *graph, int64_t id) {
    struct graph_loader *loader = graph->backing.context;
    if (!map_get(&loader->pairs, MAP_KEY(id)))
        graph_load_race(graph,
                        db_run(loader->db, "SELECT race FROM pair WHERE id = ?1", SQL_INT(id)));
    return map_get(&loader->pairs, MAP_KEY(id));
}

bool site_path_is_stored(struct db *db, int64_t project, struct str path) {
    return db_run(db, "SELECT 1 FROM site WHERE project = ?1 AND path = ?2 LIMIT 1",
                  SQL_INT(project), SQL_TEXT(path));
}
