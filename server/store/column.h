// The first column of all of a query's rows, in `arena`. Both release the query.
#pragma once

#include "server/store/db.h"

id_vec query_ids(struct query query, struct arena *arena);
str_vec query_strs(struct query query, struct arena *arena);
