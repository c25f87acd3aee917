#include "server/store/shelf.h"

struct lender {
    struct book book;
    struct db *db;
    int64_t project;
    struct str base;
    struct map races, sites, pairs; // By id.
};

#define SELECT_SITES                                                                               \
    "SELECT site.id, race, kind, function, callee, inlined_into, library, path, file_hash, line,"  \
    " is_vague, definition, tokens_before, tokens, tokens_after, twins, tree, is_accepted,"        \
    " ignored_until, is_split, scope FROM "

static struct race *load_race(struct lender *lender, int64_t id) {
    struct race *race = map_get(&lender->races, MAP_KEY(id));
    if (race)
        return race_survivor(race);
    struct arena *arena = lender->book.arena;
    SCOPED(query_release)
    struct query q =
        db_query(lender->db,
                 "SELECT name, kind, is_set, is_known, fixed_at IS NOT NULL, fixed_at,"
                 " is_regressed, accepted_tree, ignored_until IS NOT NULL FROM race WHERE id = ?1",
                 SQL_INT(id));
    if (!query_next(&q))
        return NULL;
    race = book_add_race(&lender->book, (struct race){
                                            .id = id,
                                            .name = query_str(&q, 0, arena),
                                            .kind = query_str(&q, 1, arena),
                                            .is_set = query_int(&q, 2),
                                            .is_known = query_int(&q, 3),
                                            .was_fixed = query_int(&q, 4),
                                            .fixed_at = query_str(&q, 5, arena),
                                            .is_regressed = query_int(&q, 6),
                                            .accepted_tree = query_int(&q, 7),
                                            .is_ignored = query_int(&q, 8),
                                        });
    return map_entry(arena, &lender->races, MAP_KEY(id))->value = race;
}

static struct site *read_site(struct lender *lender, struct query *q) {
    struct arena *arena = lender->book.arena;
    int64_t id = query_int(q, 0);
    struct site *loaded = map_get(&lender->sites, MAP_KEY(id));
    struct race *race = loaded ? NULL : load_race(lender, query_int(q, 1));
    if (!race)
        return loaded;
    struct site site = {
        .id = id,
        .race = race,
        .spot = {query_str(q, 2, arena), query_str(q, 3, arena), query_str(q, 4, arena),
                 query_str(q, 5, arena), query_str(q, 6, arena), query_str(q, 7, arena),
                 query_str(q, 8, arena), (uint32_t)query_int(q, 9),
                 (enum precision)query_int(q, 10)},
        .anchor = {query_str(q, 11, arena), query_str(q, 12, arena), query_str(q, 13, arena),
                   query_str(q, 14, arena), query_str(q, 15, arena), query_str(q, 20, arena)},
        .tree = query_int(q, 16),
        .cover = {.is_accepted = query_int(q, 17), .ignored_until = query_int(q, 18)},
        .is_split = query_int(q, 19),
    };
    loaded = book_add_site(&lender->book, site);
    return map_entry(arena, &lender->sites, MAP_KEY(id))->value = loaded;
}

static struct site *load_site(struct lender *lender, int64_t id) {
    struct site *site = map_get(&lender->sites, MAP_KEY(id));
    if (site)
        return site;
    SCOPED(query_release)
    struct query q = db_query(lender->db, SELECT_SITES "site WHERE id = ?1", SQL_INT(id));
    return query_next(&q) ? read_site(lender, &q) : NULL;
}

static void find_sites(void *context, enum lookup by, struct str value, site_vec *sites) {
    static const char *const statements[] = {
        [BY_PATH] = SELECT_SITES "site WHERE project = ?1 AND path = ?2",
        [BY_FUNCTION] = SELECT_SITES "site WHERE project = ?1 AND short_function = ?2",
        [BY_INLINER] =
            SELECT_SITES "site WHERE project = ?1 AND inlined_into = ?2 AND inlined_into != ''",
        [BY_PLACE] = SELECT_SITES
        "site_at CROSS JOIN site ON site.id = site_at.site"
        " WHERE place = ?2 AND project = ?1",
    };
    struct lender *lender = context;
    SCOPED(query_release)
    struct query q =
        db_query(lender->db, statements[by], SQL_INT(lender->project), SQL_TEXT(value));
    while (query_next(&q)) {
        struct site *site = read_site(lender, &q);
        if (site)
            VEC_PUSH(lender->book.arena, sites, site);
    }
}

static void find_versions(void *context, version_vec *versions) {
    struct lender *lender = context;
    struct arena *arena = lender->book.arena;
    SCOPED(query_release)
    struct query q = db_query(lender->db,
                              "SELECT DISTINCT path, file_hash FROM site"
                              " WHERE project = ?1 AND file_hash != ''",
                              SQL_INT(lender->project));
    while (query_next(&q))
        VEC_PUSH(arena, versions,
                 (struct version){query_str(&q, 0, arena), query_str(&q, 1, arena)});
}

static void read_pair(struct lender *lender, struct query *q, struct race *race) {
    struct arena *arena = lender->book.arena;
    struct pair pair = {
        .id = query_int(q, 0),
        .race = race,
        .cover = {query_int(q, 2), query_int(q, 3), query_int(q, 4)},
        .sample = query_int(q, 5),
        .sample_key = query_str(q, 6, arena),
        .is_link = query_int(q, 7) == 0,
    };
    struct str ids = query_bytes(q, 1);
    ids = str_slice(ids, 1, ids.len - 1); // As shelf_save wrote them: [1,2].
    uint64_t id = 0;
    for (struct str number; str_next(&ids, ',', &number) && str_to_u64(number, 10, &id);) {
        struct site *site = load_site(lender, (int64_t)id);
        if (site)
            VEC_PUSH(arena, &pair.sites, site);
    }
    if (pair.sites.count > 0)
        map_entry(arena, &lender->pairs, MAP_KEY(pair.id))->value =
            book_add_pair(&lender->book, pair);
}

static void open_race(void *context, struct race *race) {
    struct lender *lender = context;
    SCOPED(query_release)
    struct query sites =
        db_query(lender->db, SELECT_SITES "site WHERE race = ?1", SQL_INT(race->id));
    while (query_next(&sites))
        read_site(lender, &sites);
    SCOPED(query_release)
    struct query pairs =
        db_query(lender->db,
                 "SELECT id, sites, is_accepted,"
                 " EXISTS (SELECT 1 FROM pair_shown WHERE pair = pair.id AND branch = ?2),"
                 " ignored_until, sample, sample_key, report_count FROM pair WHERE race = ?1",
                 SQL_INT(race->id), SQL_TEXT(lender->base));
    while (query_next(&pairs))
        read_pair(lender, &pairs, race);
}

struct book *shelf_open(struct db *db, struct arena *arena, int64_t project, struct str base) {
    struct lender *lender = ARENA_NEW(arena, struct lender, 1);
    *lender = (struct lender){
        .book = {.arena = arena, .shelf = {lender, find_sites, find_versions, open_race}},
        .db = db,
        .project = project,
        .base = base,
    };
    return &lender->book;
}

struct race *shelf_race(struct book *book, int64_t id) {
    struct race *race = load_race(book->shelf.context, id);
    if (race)
        book_open_race(book, race);
    return race;
}

struct pair *shelf_pair(struct book *book, int64_t id) {
    struct lender *lender = book->shelf.context;
    if (!map_get(&lender->pairs, MAP_KEY(id)))
        shelf_race(book, db_run(lender->db, "SELECT race FROM pair WHERE id = ?1", SQL_INT(id)));
    return map_get(&lender->pairs, MAP_KEY(id));
}

bool shelf_has_path(struct db *db, int64_t project, struct str path) {
    return db_run(db, "SELECT 1 FROM site WHERE project = ?1 AND path = ?2 LIMIT 1",
                  SQL_INT(project), SQL_TEXT(path));
}
