// Where races and sites have been seen: in which files and programs, and from which callers.
#pragma once

#include "server/database/db.h"

void race_note_file(struct db *db, int64_t project, int64_t race, struct str path);
str_vec race_files(struct db *db, struct arena *arena, int64_t race);
bool race_file_is_stored(struct db *db, int64_t project, struct str path);
void race_note_program(struct db *db, int64_t race, struct str program);
void site_note_caller(struct db *db, int64_t site, struct str caller);
str_vec site_callers(struct db *db, struct arena *arena, int64_t site);
// Whether the site has callers, and this is not one of them.
bool site_lacks_caller(struct db *db, int64_t site, struct str caller);
