#include "server/store/search_index.h"

void search_index_catch_up(struct db *db) {
    if (!db_run(db, "SELECT max(race) > (SELECT last_race FROM race_indexed) FROM race_text"))
        return;
    db_run(db,
           "INSERT INTO race_search (rowid, text)"
           " SELECT race, text FROM race_text WHERE race > (SELECT last_race FROM race_indexed)");
    db_run(db, "UPDATE race_indexed SET last_race = (SELECT max(race) FROM race_text)");
}
