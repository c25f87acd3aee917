#include "server/browse/callers.h"

#include "server/database/column.h"

str_vec browse_callers(struct db *db, struct arena *arena, int64_t site) {
    return query_strs(
        db_query(db, "SELECT function FROM site_caller WHERE site = ?1 LIMIT 50", SQL_INT(site)),
        arena);
}

str_vec callers_of_way(struct arena *arena, struct str way) {
    const struct str separator = STR(", called by ");
    str_vec callers = {0};
    while (way.len > 0) {
        struct str caller = str_slice(way, 0, str_find(way, separator));
        VEC_PUSH(arena, &callers, caller);
        way = str_slice(way, caller.len + separator.len, way.len);
    }
    return callers;
}
