// One query gives the races in order, from the cursor on, and a page is the first that pass.
#include "server/browse/list.h"

#include "common/buffer.h"

enum {
    TRIGRAM_CHARS = 3,
    // Each trigram costs a list of all races that have it, and a name's start is shared by its
    // whole library. So the search index is asked for a word's end alone.
    TAIL_CHARS = 6,
};

// A rank is one number that no two races share. The indexes of these orders have the same text.
#define RANK_LAST_SEEN "((ifnull(last_run, 0) + 1) << 32) - id"
#define RANK_FIRST_SEEN "((ifnull(first_run, 0) + 1) << 32) - id"
#define RANK_REPORTS "((min(report_count, 1 << 30) + 1) << 32) - id"

#define RACES(source, rank)                                                                        \
    "SELECT id, " rank ", state, is_accepted, is_quiet, is_regressed FROM " source                 \
    " AND project = ?1 AND merged_into IS NULL AND " rank                                          \
    " < ?2 AND ?3 IN ('', kind)"                                                                   \
    " AND (?4 || ?5 = '' OR EXISTS (SELECT 1 FROM race_series WHERE race = race.id AND series IN"  \
    "  (SELECT id FROM series WHERE project = ?1 AND ?4 IN ('', branch) AND ?5 IN ('', suite))))"  \
    " ORDER BY " rank " DESC"
#define ALL_AND_SEARCHED(rank)                                                                     \
    {                                                                                              \
        RACES("race WHERE ?6 = ''", rank),                                                         \
            RACES("race_search(?6) CROSS JOIN race WHERE id = race_search.rowid", rank)            \
    }

enum column {
    COLUMN_ID,
    COLUMN_RANK,
    COLUMN_STATE,
    COLUMN_ACCEPTED,
    COLUMN_QUIET,
    COLUMN_REGRESSED
};

static struct str last_chars(struct str word, size_t count) {
    size_t start = word.len;
    while (start > 0 && count > 0)
        count -= (word.ptr[--start] & 0xc0) != 0x80;
    return str_slice(word, start, word.len);
}

// Quoted, so that nothing in a word is syntax. The index knows nothing shorter than a trigram.
static void add_trigrams(struct buffer *match, struct str word) {
    for (struct str rest = last_chars(word, TAIL_CHARS);
         last_chars(rest, TRIGRAM_CHARS - 1).len < rest.len; rest.len -= last_chars(rest, 1).len) {
        struct str trigram = last_chars(rest, TRIGRAM_CHARS);
        buffer_add_char(match, '"');
        for (size_t i = 0; i < trigram.len; i++)
            buffer_add(match, trigram.ptr[i] == '"' ? STR("\"\"") : str_slice(trigram, i, i + 1));
        buffer_add(match, STR("\" "));
    }
}

static struct query query_races(struct db *db, struct arena *arena, int64_t project,
                                const struct race_filter *filter, int64_t below_rank) {
    static const char *const queries[][2] = {
        [ORDER_LAST_SEEN] = ALL_AND_SEARCHED(RANK_LAST_SEEN),
        [ORDER_FIRST_SEEN] = ALL_AND_SEARCHED(RANK_FIRST_SEEN),
        [ORDER_REPORTS] = ALL_AND_SEARCHED(RANK_REPORTS),
    };
    SCOPED(buffer_release) struct buffer match = {0};
    VEC_EACH (word, &filter->terms.words)
        add_trigrams(&match, *word);
    return db_query(db, queries[filter->order][match.len > 0], SQL_INT(project),
                    SQL_INT(below_rank), SQL_TEXT(filter->kind), SQL_TEXT(filter->branch),
                    SQL_TEXT(filter->suite), SQL_TEXT(arena_copy(arena, buffer_str(&match))));
}

static bool has_terms(struct query *row, const struct search_terms *terms) {
    int64_t race = query_int(row, COLUMN_ID);
    VEC_EACH (word, &terms->words) {
        if (!db_run(row->db, "SELECT instr(lower(text), lower(?2)) FROM race_text WHERE race = ?1",
                    SQL_INT(race), SQL_TEXT(*word)))
            return false;
    }
    VEC_EACH (place, &terms->places) {
        if (!search_place_passes(row->db, place, race))
            return false;
    }
    return true;
}

// The lists that the race is in, each counted once.
static struct race_counts lists_of(struct query *row) {
    struct str state = query_bytes(row, COLUMN_STATE);
    bool is_open = str_equal(state, STR("open"));
    return (struct race_counts){{
        [LIST_ALL] = true,
        [LIST_OPEN] = is_open,
        [LIST_NEW] = is_open && !query_int(row, COLUMN_ACCEPTED),
        [LIST_REGRESSED] = is_open && query_int(row, COLUMN_REGRESSED),
        [LIST_QUIET] = is_open && query_int(row, COLUMN_QUIET),
        [LIST_FIXED] = str_equal(state, STR("fixed")),
        [LIST_IGNORED] = str_equal(state, STR("ignored")),
    }};
}

struct race_page browse_race_page(struct db *db, struct arena *arena, int64_t project,
                                  const struct race_filter *filter) {
    struct race_page page = {0};
    SCOPED(query_release)
    struct query rows = query_races(db, arena, project, filter, filter->below_rank);
    for (int64_t rank = 0; !page.next_rank && query_next(&rows);) {
        if (!lists_of(&rows).of[filter->state] || !has_terms(&rows, &filter->terms))
            continue;
        if (page.races.count == filter->limit)
            page.next_rank = rank;
        else
            VEC_PUSH(arena, &page.races, query_int(&rows, COLUMN_ID));
        rank = query_int(&rows, COLUMN_RANK);
    }
    return page;
}

struct race_counts browse_race_counts(struct db *db, struct arena *arena, int64_t project,
                                      const struct race_filter *filter) {
    struct race_counts counts = {0};
    SCOPED(query_release) struct query rows = query_races(db, arena, project, filter, INT64_MAX);
    while (query_next(&rows)) {
        struct race_counts lists =
            has_terms(&rows, &filter->terms) ? lists_of(&rows) : (struct race_counts){0};
        for (size_t state = 0; state < LIST_STATE_COUNT; state++)
            counts.of[state] += lists.of[state];
    }
    return counts;
}
