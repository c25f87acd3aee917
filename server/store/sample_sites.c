#include "server/store/sample_sites.h"

#define COLUMNS                                                                                    \
    "section, frame, site, placement, function, path, line, first_column, end_line, end_column,"   \
    " is_approximate, expression, data, inlined_symbol"

void sample_site_add(struct db *db, int64_t sample, const struct sample_site *site) {
    const struct extent *extent = &site->extent;
    db_run(db,
           "INSERT INTO sample_site (sample, " COLUMNS
           ")"
           " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15)",
           SQL_INT(sample), SQL_INT(site->section), SQL_INT(site->frame), SQL_INT(site->site),
           SQL_INT(site->placement), SQL_TEXT(site->function), SQL_TEXT(site->path),
           SQL_INT(extent->line), SQL_INT(extent->column), SQL_INT(extent->end_line),
           SQL_INT(extent->end_column), SQL_INT(site->is_approximate), SQL_TEXT(site->expression),
           SQL_TEXT(site->data), SQL_TEXT(site->inlined_symbol));
}

sample_site_vec sample_sites_get(struct db *db, struct arena *arena, int64_t sample) {
    SCOPED(query_release)
    struct query q =
        db_query(db, "SELECT " COLUMNS " FROM sample_site WHERE sample = ?1", SQL_INT(sample));
    sample_site_vec sites = {0};
    while (query_next(&q))
        VEC_PUSH(arena, &sites,
                 (struct sample_site){
                     .section = (uint32_t)query_int(&q, 0),
                     .frame = (uint32_t)query_int(&q, 1),
                     .site = query_int(&q, 2),
                     .placement = (enum placement)query_int(&q, 3),
                     .function = query_str(&q, 4, arena),
                     .path = query_str(&q, 5, arena),
                     .extent = {(uint32_t)query_int(&q, 6), (uint32_t)query_int(&q, 7),
                                (uint32_t)query_int(&q, 8), (uint32_t)query_int(&q, 9)},
                     .is_approximate = query_int(&q, 10),
                     .expression = query_str(&q, 11, arena),
                     .data = query_str(&q, 12, arena),
                     .inlined_symbol = query_str(&q, 13, arena),
                 });
    return sites;
}
