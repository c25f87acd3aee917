#include "server/store/states.h"

#define COLUMNS                                                                                    \
    "is_earlier, part, accepted_tree, ignored_until, ignore_reason, ignored_tree, is_filed,"       \
    " fix_phase, fixed_commit, is_undated, racy_tree, fix_run, is_waived, was_accepted,"           \
    " has_returned, copies"

void site_state_load(struct db *db, struct arena *arena, struct site *site) {
    SCOPED(query_release)
    struct query q =
        db_query(db, "SELECT " COLUMNS " FROM site_state WHERE site = ?1", SQL_INT(site->id));
    struct state *state = &site->state;
    while (query_next(&q)) {
        bool is_earlier = query_int(&q, 0);
        site->part = query_int(&q, 1);
        state->accepted_tree = query_int(&q, 2);
        *(is_earlier ? &state->earlier_ignore : &state->ignore) = (struct ignore){
            .until = query_int(&q, 3),
            .reason = query_str(&q, 4, arena),
            .tree = query_int(&q, 5),
            .is_filed = query_int(&q, 6),
        };
        *(is_earlier ? &state->earlier_fix : &state->fix) = (struct fix){
            .phase = (enum fix_phase)query_int(&q, 7),
            .commit = query_str(&q, 8, arena),
            .is_undated = query_int(&q, 9),
            .racy_tree = query_int(&q, 10),
            .last_run = query_int(&q, 11),
            .is_waived = query_int(&q, 12),
            .was_accepted = query_int(&q, 13),
            .has_returned = query_int(&q, 14),
            .copies = query_str(&q, 15, arena),
        };
    }
}

static void insert(struct db *db, struct site *site, bool is_earlier) {
    const struct state *state = &site->state;
    const struct ignore *ignore = is_earlier ? &state->earlier_ignore : &state->ignore;
    const struct fix *fix = is_earlier ? &state->earlier_fix : &state->fix;
    if (ignore->until == 0 && fix->phase == FIX_NONE &&
        (is_earlier || (!site->part && !state->accepted_tree)))
        return;
    site->has_stored_state = true;
    db_run(db,
           "INSERT INTO site_state (site, " COLUMNS
           ") VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17)",
           SQL_INT(site->id), SQL_INT(is_earlier), SQL_ID(site->part), SQL_ID(state->accepted_tree),
           SQL_INT(ignore->until), SQL_TEXT(ignore->reason), SQL_ID(ignore->tree),
           SQL_INT(ignore->is_filed), SQL_INT(fix->phase), SQL_TEXT(fix->commit),
           SQL_INT(fix->is_undated), SQL_ID(fix->racy_tree), SQL_INT(fix->last_run),
           SQL_INT(fix->is_waived), SQL_INT(fix->was_accepted), SQL_INT(fix->has_returned),
           SQL_TEXT(fix->copies));
}

void site_state_save(struct db *db, struct site *site) {
    if (site->has_stored_state)
        db_run(db, "DELETE FROM site_state WHERE site = ?1", SQL_INT(site->id));
    insert(db, site, false);
    insert(db, site, true);
}
