#include "server/triage/triage.h"

#include "common/map.h"
#include "server/browse/races.h"
#include "server/store/runs.h"

bool triage_find_races(struct triage *triage, const str_vec *names, struct error *err) {
    struct map listed = {0};
    VEC_EACH (name, names) {
        id_vec found = browse_races_named(triage->db, triage->arena, triage->project, *name);
        if (!db_check(triage->db, err))
            return false;
        if (found.count == 0)
            return error_set(err, ERR_NOT_FOUND,
                             "there is no race %.*s; `racebook list` shows them", STR_ARG(*name));
        if (found.count > 1)
            return error_set(err, ERR_INVALID, "several races start with %.*s; give more of the id",
                             STR_ARG(*name));
        if (map_add(triage->arena, &listed, MAP_KEY(found.items[0])))
            VEC_PUSH(triage->arena, &triage->races, found.items[0]);
    }
    return true;
}

bool triage_find_run(const struct triage *triage, struct str id, struct str branch, int64_t *run,
                     struct error *err) {
    uint64_t number = 0;
    if (id.len == 0 || str_equal(id, STR("latest"))) {
        *run = run_last(triage->db, triage->project, branch);
        return db_check(triage->db, err);
    }
    *run = str_to_u64(id, 10, &number) ? run_by_number(triage->db, triage->project, (int64_t)number)
                                       : 0;
    return db_check(triage->db, err) &&
           (*run || error_set(err, ERR_NOT_FOUND, "there is no run %.*s", STR_ARG(id)));
}
