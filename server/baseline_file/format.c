#include "server/baseline_file/format.h"

#include "common/digest.h"
#include "server/source/words.h"

enum { CALLER_MARK_LEN = 6 };

struct str baseline_file_race_id(const struct race *race) {
    return str_slice(race->name, 0, str_find(race->name, STR("+")));
}

struct str baseline_file_find_race(const struct baseline_file *file, struct str start) {
    struct str found = STR("");
    VEC_EACH (race, &file->graph.races) {
        struct str id = baseline_file_race_id(*race);
        if (!str_starts(id, start))
            continue;
        if (found.len > 0 && !str_equal(found, id))
            return STR("");
        found = id;
    }
    return found;
}

bool callers_lack(struct str callers, struct str name) {
    struct digest mark = digest_of(name);
    return callers.len > 0 && !words_have_in(callers, (struct str){mark.hex, CALLER_MARK_LEN});
}

struct str callers_add(struct arena *arena, struct str callers, struct str name) {
    if (callers.len > 0 && !callers_lack(callers, name))
        return callers;
    return arena_format(arena, "%.*s%s%.*s", STR_ARG(callers), callers.len > 0 ? " " : "",
                        CALLER_MARK_LEN, digest_of(name).hex);
}
