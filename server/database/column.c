#include "server/database/column.h"

id_vec query_ids(struct query query, struct arena *arena) {
    id_vec ids = {0};
    while (query_next(&query))
        VEC_PUSH(arena, &ids, query_int(&query, 0));
    query_release(&query);
    return ids;
}

str_vec query_strs(struct query query, struct arena *arena) {
    str_vec texts = {0};
    while (query_next(&query))
        VEC_PUSH(arena, &texts, query_str(&query, 0, arena));
    query_release(&query);
    return texts;
}

struct str query_first_str(struct query query, struct arena *arena) {
    struct str text = query_next(&query) ? query_str(&query, 0, arena) : STR("");
    query_release(&query);
    return text;
}
