#include "server/deletion/run_steps.h"

#include <string.h>

void deletion_run_all(const struct run_deletion *deletion, const char *const *statements,
                      size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (strstr(statements[i], "?1"))
            db_run(deletion->db, statements[i], SQL_INT(deletion->run));
        else
            db_run(deletion->db, statements[i]);
    }
}
