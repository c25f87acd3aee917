// What decisions answered, kept for a day. A sender whose answer was lost can so ask again, and
// nothing is decided twice. Call inside the decision's write transaction.
#pragma once

#include "server/database/db.h"

// `request` tells one request from all others. False if it has no answer. The results live in
// `arena`.
bool answer_find(struct db *db, struct arena *arena, int64_t project, struct str request,
                 id_vec *races, str_vec *warnings);
void answer_keep(struct db *db, struct str request, int64_t now, id_vec races, str_vec warnings);
