// State and kind choose buckets, whose indexes are in order (schema/005_browse.sql). Words, branch
// and suite have no such index, and two ways lead to their page: walk the buckets and test each
// race, which is quick if many pass, or rank all that pass, which is quick if few do. Both are
// tried with a growing budget of rows, so a page costs a small multiple of the cheaper one.
#include "server/browse/list.h"

#include "common/buffer.h"
#include "server/browse/projects.h"
#include "server/database/column.h"

#include <string.h>

enum {
    TRIGRAM_CHARS = 3,
    TAIL_CHARS = 6,
    WORD_MAX_CHARS = 64, // Of those that choose candidates; each costs a look-up.
    FIRST_BUDGET_PAGES = 4,
    BUDGET_GROWTH = 4,
    CANDIDATES_PER_TEST = 32, // One query finds all the candidates, where each test is a query.
};

// As in the indexes.
#define RANK_LAST_SEEN "((ifnull(last_run, 0) + 1) << 32) - id"
#define RANK_FIRST_SEEN "((ifnull(first_run, 0) + 1) << 32) - id"
#define RANK_REPORTS "((min(report_count, 1 << 30) + 1) << 32) - id"

#define ORDER_QUERIES(index, rank)                                                                 \
    {                                                                                              \
        "SELECT id, " rank " FROM race INDEXED BY " index                                          \
        " WHERE merged_into IS NULL"                                                               \
        " AND project = ?1 AND state = ?2 AND is_accepted = ?3 AND is_quiet = ?4 AND kind = ?5"    \
        " AND " rank " < ?6 ORDER BY " rank " DESC",                                               \
            "SELECT id, " rank                                                                     \
            ", state, kind, is_accepted, is_quiet"                                                 \
            " FROM (SELECT value FROM json_each(?1)) CROSS JOIN race ON id = value"                \
            " WHERE project = ?2 AND merged_into IS NULL"                                          \
    }

static const struct {
    const char *walk, *rank;
} order_queries[] = {
    [ORDER_LAST_SEEN] = ORDER_QUERIES("race_by_last_seen", RANK_LAST_SEEN),
    [ORDER_FIRST_SEEN] = ORDER_QUERIES("race_by_first_seen", RANK_FIRST_SEEN),
    [ORDER_REPORTS] = ORDER_QUERIES("race_by_reports", RANK_REPORTS),
};

struct ranked {
    int64_t race, rank;
};

struct search {
    struct db *db;
    struct arena *arena;
    int64_t project;
    const struct race_filter *filter;
    // The best so far, by falling rank. One more than a page tells whether another page follows.
    struct ranked *best;
    size_t best_count;
    str_vec patterns; // The words, for LIKE.
};

// Buckets do not tell regressed races from other open ones.
static bool bucket_passes_as(const struct race_filter *filter, const struct bucket *bucket,
                             enum list_state state) {
    bool is_open = str_equal(bucket->state, STR("open"));
    const bool is_in[LIST_STATE_COUNT] = {
        [LIST_ALL] = true,
        [LIST_OPEN] = is_open,
        [LIST_NEW] = is_open && !bucket->is_accepted,
        [LIST_REGRESSED] = is_open,
        [LIST_QUIET] = is_open && bucket->is_quiet,
        [LIST_FIXED] = str_equal(bucket->state, STR("fixed")),
        [LIST_IGNORED] = str_equal(bucket->state, STR("ignored")),
    };
    return is_in[state] && (filter->kind.len == 0 || str_equal(filter->kind, bucket->kind));
}

static bool bucket_passes(const struct race_filter *filter, const struct bucket *bucket) {
    return bucket_passes_as(filter, bucket, filter->state);
}

static bool has_series_filter(const struct race_filter *filter) {
    return filter->branch.len > 0 || filter->suite.len > 0;
}

#define SERIES_PASSES "(?2 = '' OR branch = ?2) AND (?3 = '' OR suite = ?3)"

// A pattern that is just a placeholder would have SQLite compile the query at each use.
#define TEXTS_LIKE "SELECT race AS id FROM race_text WHERE text LIKE '%' || ?1 || '%' ESCAPE '\\'"

static struct str like_pattern(struct arena *arena, struct str word) {
    SCOPED(buffer_release) struct buffer pattern = {0};
    for (size_t i = 0; i < word.len; i++) {
        if (strchr("%_\\", word.ptr[i]))
            buffer_add_char(&pattern, '\\');
        buffer_add_char(&pattern, word.ptr[i]);
    }
    return arena_copy(arena, buffer_str(&pattern));
}

static bool race_passes(const struct search *search, int64_t race) {
    const struct race_filter *filter = search->filter;
    VEC_EACH (pattern, &search->patterns) {
        if (!db_run(search->db, TEXTS_LIKE " AND race = ?2", SQL_TEXT(*pattern), SQL_INT(race)))
            return false;
    }
    VEC_EACH (place, &filter->terms.places) {
        if (!search_place_passes(search->db, place, race))
            return false;
    }
    return !has_series_filter(filter) ||
           db_run(search->db,
                  "SELECT 1 FROM race_series CROSS JOIN series ON series.id = race_series.series"
                  " WHERE race = ?1 AND " SERIES_PASSES " LIMIT 1",
                  SQL_INT(race), SQL_TEXT(filter->branch), SQL_TEXT(filter->suite));
}

static bool is_too_low(const struct search *search, int64_t rank) {
    size_t last = search->filter->limit;
    return search->best_count > last && rank <= search->best[last].rank;
}

// The race's rank is not too low. It may have been offered before.
static void offer(struct search *search, struct ranked offered) {
    size_t at = search->best_count;
    while (at > 0 && search->best[at - 1].rank <= offered.rank)
        at--;
    bool is_there = at < search->best_count && search->best[at].race == offered.race;
    if (is_there || !race_passes(search, offered.race))
        return;
    if (search->best_count <= search->filter->limit)
        search->best_count++;
    memmove(&search->best[at + 1], &search->best[at],
            (search->best_count - at - 1) * sizeof(*search->best));
    search->best[at] = offered;
}

// Goes on below `*rank` and leaves there how far it came. False if the budget ran out.
static bool walk_bucket(struct search *search, const struct bucket *bucket, int64_t *rank,
                        size_t budget) {
    SCOPED(query_release)
    struct query q =
        db_query(search->db, order_queries[search->filter->order].walk, SQL_INT(search->project),
                 SQL_TEXT(bucket->state), SQL_INT(bucket->is_accepted), SQL_INT(bucket->is_quiet),
                 SQL_TEXT(bucket->kind), SQL_INT(*rank));
    while (query_next(&q) && !is_too_low(search, query_int(&q, 1))) {
        if (budget-- == 0)
            return false;
        *rank = query_int(&q, 1);
        offer(search, (struct ranked){query_int(&q, 0), *rank});
    }
    return true;
}

static int compare_ranks(const void *left, const void *right) {
    const struct ranked *a = left, *b = right;
    return (a->rank < b->rank) - (a->rank > b->rank);
}

// Takes a query made with CANDIDATES, which holds all that pass unless it has more than `most`:
// then this gives false.
static bool rank_all(struct search *search, struct query query, size_t most) {
    SCOPED(query_release) struct query candidates = query;
    if (query_next(&candidates) && (size_t)query_int(&candidates, 0) > most)
        return false;
    const struct race_filter *filter = search->filter;
    SCOPED(query_release)
    struct query q = db_query(search->db, order_queries[filter->order].rank,
                              SQL_TEXT(query_bytes(&candidates, 1)), SQL_INT(search->project));
    VEC(struct ranked) all = {0};
    while (query_next(&q)) {
        struct ranked ranked = {query_int(&q, 0), query_int(&q, 1)};
        struct bucket bucket = {query_bytes(&q, 2), query_bytes(&q, 3), query_int(&q, 4),
                                query_int(&q, 5), 0};
        if (ranked.rank < filter->below_rank && bucket_passes(filter, &bucket))
            VEC_PUSH(search->arena, &all, ranked);
    }
    // In this order, little more than a page of them is tested.
    VEC_SORT(&all, compare_ranks);
    for (size_t i = 0; i < all.count && !is_too_low(search, all.items[i].rank); i++)
        offer(search, all.items[i]);
    return true;
}

static size_t char_count(struct str text) {
    size_t count = 0;
    for (size_t i = 0; i < text.len; i++)
        count += (text.ptr[i] & 0xc0) != 0x80;
    return count;
}

// Quoted, so that nothing in a word is syntax.
static void add_phrase(struct buffer *match, struct str word) {
    buffer_add_char(match, '"');
    for (size_t i = 0; i < word.len; i++) {
        if (word.ptr[i] == '"')
            buffer_add_char(match, '"');
        buffer_add_char(match, word.ptr[i]);
    }
    buffer_add(match, STR("\" "));
}

// One row: how many ids `select` gives, and all of them as a JSON array.
#define CANDIDATES(select) "SELECT count(*), json_group_array(id) FROM (" select ")"

static struct str last_chars(struct str word, size_t count) {
    size_t start = word.len;
    while (start > 0 && count > 0)
        count -= (word.ptr[--start] & 0xc0) != 0x80;
    return str_slice(word, start, word.len);
}

// Those that have the trigrams of the last `chars` characters of each word, in whatever order.
static struct query word_candidates(const struct search *search, size_t chars, size_t limit) {
    SCOPED(buffer_release) struct buffer match = {0};
    VEC_EACH (word, &search->filter->terms.words) {
        struct str rest = last_chars(*word, chars);
        for (; char_count(rest) >= TRIGRAM_CHARS; rest.len -= last_chars(rest, 1).len)
            add_phrase(&match, last_chars(rest, TRIGRAM_CHARS));
    }
    if (match.len > 0)
        return db_query(search->db,
                        CANDIDATES("SELECT rowid AS id FROM race_search WHERE race_search MATCH ?3"
                                   " UNION ALL " TEXTS_LIKE
                                   " AND race > (SELECT last_race FROM race_indexed) LIMIT ?2"),
                        SQL_TEXT(search->patterns.items[0]), SQL_INT(limit),
                        SQL_TEXT(arena_copy(search->arena, buffer_str(&match))));
    // The index knows nothing shorter than a trigram.
    return db_query(search->db, CANDIDATES(TEXTS_LIKE " LIMIT ?2"),
                    SQL_TEXT(search->patterns.items[0]), SQL_INT(limit));
}

static struct query series_candidates(const struct search *search, size_t limit) {
    return db_query(search->db,
                    CANDIDATES("SELECT DISTINCT race AS id FROM series"
                               " CROSS JOIN race_series ON race_series.series = series.id"
                               " WHERE project = ?1 AND " SERIES_PASSES " LIMIT ?4"),
                    SQL_INT(search->project), SQL_TEXT(search->filter->branch),
                    SQL_TEXT(search->filter->suite), SQL_INT(limit));
}

#define REGRESSED                                                                                  \
    "SELECT id FROM race WHERE project = ?1 AND is_regressed AND +state = 'open'"                  \
    " AND merged_into IS NULL AND ?2 IN ('', kind)"

static void find_best(struct search *search) {
    const struct race_filter *filter = search->filter;
    if (filter->state == LIST_REGRESSED) {
        rank_all(search,
                 db_query(search->db, CANDIDATES(REGRESSED), SQL_INT(search->project),
                          SQL_TEXT(filter->kind)),
                 SIZE_MAX);
        return;
    }
    bucket_vec buckets = browse_buckets(search->db, search->arena, search->project);
    int64_t *reached = ARENA_NEW(search->arena, int64_t, buckets.count);
    for (size_t i = 0; i < buckets.count; i++)
        reached[i] = filter->below_rank;

    size_t first_budget = FIRST_BUDGET_PAGES * (filter->limit + 1);
    // A search for one function is the usual one. Each trigram costs a list of all races that have
    // it, and a name's start is shared by its whole library, so its end alone is tried first.
    bool is_indexed =
        filter->terms.words.count > 0 && char_count(filter->terms.words.items[0]) >= TRIGRAM_CHARS;
    if (is_indexed &&
        rank_all(search, word_candidates(search, TAIL_CHARS, first_budget + 1), first_budget))
        return;
    for (size_t budget = first_budget;; budget *= BUDGET_GROWTH) {
        bool is_done = true;
        for (size_t i = 0; i < buckets.count; i++) {
            if (bucket_passes(filter, &buckets.items[i]))
                is_done &= walk_bucket(search, &buckets.items[i], &reached[i], budget);
        }
        size_t most = budget * CANDIDATES_PER_TEST;
        if (is_done ||
            (has_series_filter(filter) &&
             rank_all(search, series_candidates(search, most + 1), most)) ||
            (search->patterns.count > 0 &&
             rank_all(search, word_candidates(search, WORD_MAX_CHARS, most + 1), most)))
            return;
    }
}

static struct search search_begin(struct db *db, struct arena *arena, int64_t project,
                                  const struct race_filter *filter) {
    struct search search = {db, arena, project, filter,
                            .best = ARENA_NEW(arena, struct ranked, filter->limit + 1)};
    VEC_EACH (word, &filter->terms.words)
        VEC_PUSH(arena, &search.patterns, like_pattern(arena, *word));
    return search;
}

struct race_page browse_race_page(struct db *db, struct arena *arena, int64_t project,
                                  const struct race_filter *filter) {
    struct search search = search_begin(db, arena, project, filter);
    find_best(&search);
    struct race_page page = {0};
    for (size_t i = 0; i < search.best_count && i < filter->limit; i++)
        VEC_PUSH(arena, &page.races, search.best[i].race);
    if (search.best_count > filter->limit)
        page.next_rank = search.best[filter->limit - 1].rank;
    return page;
}

static void count_bucket(struct race_counts *counts, const struct race_filter *filter,
                         const struct bucket *bucket) {
    for (enum list_state state = LIST_ALL; state < LIST_STATE_COUNT; state++) {
        if (state != LIST_REGRESSED && bucket_passes_as(filter, bucket, state))
            counts->of[state] += bucket->race_count;
    }
}

static void count_candidates(struct race_counts *counts, const struct search *search) {
    SCOPED(query_release)
    struct query candidates = search->patterns.count > 0
                                  ? word_candidates(search, WORD_MAX_CHARS, INT64_MAX)
                                  : series_candidates(search, INT64_MAX);
    query_next(&candidates);
    SCOPED(query_release)
    struct query q = db_query(search->db, order_queries[ORDER_LAST_SEEN].rank,
                              SQL_TEXT(query_bytes(&candidates, 1)), SQL_INT(search->project));
    while (query_next(&q)) {
        struct bucket bucket = {query_bytes(&q, 2), query_bytes(&q, 3), query_int(&q, 4),
                                query_int(&q, 5), 1};
        if (race_passes(search, query_int(&q, 0)))
            count_bucket(counts, search->filter, &bucket);
    }
}

struct race_counts browse_race_counts(struct db *db, struct arena *arena, int64_t project,
                                      const struct race_filter *filter) {
    struct search search = search_begin(db, arena, project, filter);
    struct race_counts counts = {0};
    if (search.patterns.count > 0 || has_series_filter(filter)) {
        count_candidates(&counts, &search);
    } else {
        bucket_vec buckets = browse_buckets(db, arena, project);
        VEC_EACH (bucket, &buckets)
            count_bucket(&counts, filter, bucket);
    }
    id_vec regressed =
        query_ids(db_query(db, REGRESSED, SQL_INT(project), SQL_TEXT(filter->kind)), arena);
    VEC_EACH (race, &regressed)
        counts.of[LIST_REGRESSED] += race_passes(&search, *race);
    return counts;
}
