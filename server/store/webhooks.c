#include "server/store/webhooks.h"

void webhook_enqueue(struct db *db, int64_t project, int64_t run) {
    db_run(db,
           "INSERT OR IGNORE INTO webhook_delivery (run, project, due_at)"
           " SELECT ?2, project, unixepoch() FROM webhook WHERE project = ?1",
           SQL_INT(project), SQL_INT(run));
}
