#include "server/browse/search.h"

#include "server/database/column.h"

#include <ctype.h>
#include <string.h>

static struct str without_around(struct str word, const char *before, const char *after) {
    while (word.len > 0 && strchr(before, word.ptr[0]))
        word = str_slice(word, 1, word.len);
    while (word.len > 0 && strchr(after, word.ptr[word.len - 1]))
        word.len--;
    return word;
}

static bool eat_number_at_end(struct str *text, int64_t *number) {
    size_t colon = str_find_last(*text, STR(":"));
    uint64_t value = 0;
    if (colon == STR_NOWHERE || colon == 0 || !str_to_u64(str_after_last(*text, ':'), 10, &value) ||
        value > UINT32_MAX)
        return false;
    text->len = colon;
    *number = (int64_t)value;
    return true;
}

// PATH:LINE or PATH:LINE:COLUMN, as reports, compilers and sentences write them.
static bool place_read(struct str word, struct search_place *place) {
    *place = (struct search_place){.word = word, .path = without_around(word, "(", ":,.)")};
    if (!eat_number_at_end(&place->path, &place->line))
        return false;
    eat_number_at_end(&place->path, &place->line);
    return str_after_last(place->path, '/').len > 0;
}

static struct str id_in_address(struct str word) {
    size_t at = str_find_last(word, STR("/races/"));
    if (at == STR_NOWHERE || !str_contains(word, STR("#/projects/")))
        return word;
    struct str id = str_slice(word, at + STR("/races/").len, word.len);
    return str_slice(id, 0, str_find(id, STR("?")));
}

static void add_word(struct db *db, struct arena *arena, int64_t project, struct str word,
                     struct search_terms *terms) {
    struct search_place place;
    if (place_read(word, &place)) {
        VEC_PUSH(arena, &terms->places, place);
        VEC_PUSH(arena, &terms->words, str_after_last(place.path, '/'));
        return;
    }
    struct str survivor =
        query_first_str(db_query(db,
                                 "SELECT survivor.name FROM race JOIN race AS survivor"
                                 " ON survivor.id = race.merged_into WHERE race.project = ?1"
                                 " AND race.name = lower(?2)",
                                 SQL_INT(project), SQL_TEXT(word)),
                        arena);
    VEC_PUSH(arena, &terms->words, survivor.len > 0 ? survivor : word);
}

struct search_terms search_terms_read(struct db *db, struct arena *arena, int64_t project,
                                      struct str text) {
    struct search_terms terms = {0};
    for (size_t start = 0, end = 0; start < text.len; start = ++end) {
        while (end < text.len && !isspace((unsigned char)text.ptr[end]))
            end++;
        // Markdown has titles and places between backticks.
        struct str word = id_in_address(without_around(str_slice(text, start, end), "`", "`"));
        if (word.len > 0)
            add_word(db, arena, project, word, &terms);
    }
    return terms;
}

bool search_place_passes(struct db *db, const struct search_place *place, int64_t race) {
    // Either path may have more folders in front, as a log has the build's.
    return db_run(db,
                  "SELECT 1 FROM site WHERE race = ?1 AND line = ?3 AND path != ''"
                  " AND (lower(substr(path, -length(?2))) = lower(?2)"
                  "  OR substr(?2, -length(path) - 1) = '/' || path)"
                  " UNION ALL SELECT 1 FROM race WHERE id = ?1 AND instr(title || ' ', ?4 || ' ')",
                  SQL_INT(race), SQL_TEXT(place->path), SQL_INT(place->line),
                  SQL_TEXT(place->word));
}
