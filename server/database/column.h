// The first column of a query's rows, in `arena`. Each releases the query.
#pragma once

#include "server/database/db.h"

id_vec query_ids(struct query query, struct arena *arena);
str_vec query_strs(struct query query, struct arena *arena);
// Empty if there is no row.
struct str query_first_str(struct query query, struct arena *arena);
