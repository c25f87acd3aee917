#include "server/triage/triage.h"

#include "common/map.h"
#include "server/browse/races.h"
#include "server/store/ancestry.h"
#include "server/store/runs.h"

#include <ctype.h>

enum { COMMIT_MIN_DIGITS = 4, UNSEEN_COMMIT_MIN_DIGITS = 7, COMMIT_MAX_DIGITS = 64 };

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

// In lower case. Empty if the text is not the start of one of git's ids.
static struct str hex_digits(struct arena *arena, struct str text) {
    char *digits = arena_alloc(arena, text.len + 1, 1);
    for (size_t i = 0; i < text.len; i++) {
        if (!isxdigit((unsigned char)text.ptr[i]))
            return STR("");
        digits[i] = (char)tolower((unsigned char)text.ptr[i]);
    }
    bool fits = text.len >= COMMIT_MIN_DIGITS && text.len <= COMMIT_MAX_DIGITS;
    return (struct str){digits, fits ? text.len : 0};
}

bool triage_find_commit(struct triage *triage, struct str text, struct str *commit,
                        struct error *err) {
    *commit = text;
    str_vec found = commits_starting(triage->db, triage->arena, triage->project, text);
    if (text.len == 0 || (found.count > 0 && str_equal(found.items[0], text)))
        return true;
    *commit = hex_digits(triage->arena, text);
    if (commit->len == 0)
        return error_set(err, ERR_INVALID,
                         "\"%.*s\" is not a commit's id; `git rev-parse` gives that of a name",
                         STR_ARG(text));
    found = commits_starting(triage->db, triage->arena, triage->project, *commit);
    if (!db_check(triage->db, err))
        return false;
    if (found.count > 1)
        return error_set(err, ERR_INVALID, "several commits start with %.*s; give more of the id",
                         STR_ARG(text));
    if (found.count == 1)
        *commit = found.items[0];
    else if (commit->len < UNSEEN_COMMIT_MIN_DIGITS)
        return error_set(err, ERR_INVALID, "no run has had a commit %.*s; give more of its id",
                         STR_ARG(text));
    else
        VEC_PUSH(triage->arena, &triage->warnings,
                 arena_format(triage->arena,
                              "No run has had the commit %.*s yet. The fix counts once one has.",
                              STR_ARG(text)));
    return true;
}
