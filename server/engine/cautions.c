#include "server/engine/cautions.h"

#include "server/store/sightings.h"

enum { SITE_WARNINGS_MAX = 20 };

struct cautions {
    struct trial *trial;
    struct arena *arena;
    str_vec *warnings;
    struct map said; // A set.
    size_t site_warnings;
};

static void say(struct cautions *cautions, struct str warning) {
    if (map_add(cautions->arena, &cautions->said, warning) &&
        cautions->site_warnings++ < SITE_WARNINGS_MAX)
        VEC_PUSH(cautions->arena, cautions->warnings, warning);
}

// All closures of a file have one name, so a closure goes by the definition around it.
static struct str caller_name(struct code *code, const struct origin *caller) {
    const struct source *source = caller->name.is_closure ? code_source(code, caller->file) : NULL;
    const struct definition *around = source ? source_definition_at(source, caller->line) : NULL;
    if (!around)
        return caller->name.stable;
    return arena_format(code->arena, "%.*s in %.*s", STR_ARG(caller->name.stable),
                        STR_ARG(around->name));
}

static void check_caller(struct cautions *cautions, const struct ruling *ruling,
                         const struct side *side, const struct site *site) {
    struct trial *trial = cautions->trial;
    struct code *code = &trial->analysis.code;
    const struct origin *caller = side->caller;
    const void *key[] = {site, caller};
    // A build that inlines has other callers than one that does not.
    if (!caller || !caller->file || caller->line == 0 || caller->is_inlined ||
        side->place->spot.inlined_into.len > 0 ||
        !map_add(cautions->arena, &cautions->said, MAP_KEY(key)))
        return;
    struct str name = caller_name(code, caller);
    bool is_known = ruling->verdict.status == STATUS_KNOWN;
    bool is_gained = is_known && site_lacks_caller(trial->db, site->id, name) &&
                     !gate_is_unchanged(code, &trial->gate, site->race, caller->file);
    if (is_gained)
        say(cautions, arena_format(cautions->arena,
                                   "The known site %.*s (race %.*s) has a new caller in changed "
                                   "code: %.*s at %.*s:%u.",
                                   STR_ARG(spot_describe(cautions->arena, &side->place->spot)),
                                   STR_ARG(site->race->name), STR_ARG(caller->name.text),
                                   STR_ARG(caller->path), caller->line));
    // A pull request's caller is not noted, so that its next run warns again.
    if (!is_gained || trial->is_baseline)
        site_note_caller(trial->db, site->id, name);
}

static void check_rare(struct cautions *cautions, const struct finding *finding,
                       const struct ruling *ruling) {
    enum reason reason = ruling->verdict.reason;
    if (reason != REASON_RARE_SIDE && reason != REASON_RARE_CONNECTION)
        return;
    struct str site =
        spot_describe(cautions->arena, &finding->sides.items[ruling->deciding].place->spot);
    struct str race = ruling->pair->race->name;
    say(cautions,
        arena_format(cautions->arena,
                     "%.*s is a rare %s of the known race %.*s, in unchanged code. It passes until "
                     "that code changes; `racebook accept %.*s` keeps it known.",
                     STR_ARG(site), reason == REASON_RARE_SIDE ? "side" : "connection",
                     STR_ARG(race), STR_ARG(race)));
}

static bool is_told_by_function(struct code *code, const struct finding *finding) {
    VEC_EACH (side, &finding->sides) {
        const struct spot *spot = &side->place->spot;
        if (spot->library.len == 0 &&
            (spot->precision == PRECISION_FUNCTION || !side->place->file ||
             !code_has_source(code, side->place->file)))
            return true;
    }
    return false;
}

static void add_count(struct cautions *cautions, size_t count, const char *predicate) {
    if (count > 0)
        VEC_PUSH(cautions->arena, cautions->warnings,
                 arena_format(cautions->arena, "%zu %s %s", count,
                              count == 1 ? "report" : "reports", predicate));
}

void cautions_add(struct trial *trial, str_vec *warnings) {
    struct cautions cautions = {
        .trial = trial, .arena = trial->analysis.arena, .warnings = warnings};
    size_t by_function = 0;
    size_t half_seen = 0;
    VEC_EACH (each, &trial->analysis.findings.all) {
        const struct finding *finding = *each;
        const struct ruling *ruling = &trial->grouping.rulings[finding->index];
        check_rare(&cautions, finding, ruling);
        for (size_t side = 0; finding->is_collision && side < finding->sides.count; side++)
            check_caller(&cautions, ruling, &finding->sides.items[side], ruling->sites[side]);
        if (is_told_by_function(&trial->analysis.code, finding))
            by_function += finding->report_count;
        if (finding->is_partial && !status_fails(ruling->verdict.status))
            half_seen += finding->report_count;
    }
    if (cautions.site_warnings > SITE_WARNINGS_MAX)
        VEC_PUSH(cautions.arena, warnings,
                 arena_format(cautions.arena, "%zu more warnings of these kinds are left out.",
                              cautions.site_warnings - SITE_WARNINGS_MAX));
    add_count(
        &cautions, by_function,
        "had no source or no line, and went by function name alone: a second race in a known "
        "function can pass. Run in the git checkout, with the tracked files and the binaries.");
    if (!trial->envelope->is_captured)
        add_count(&cautions, half_seen,
                  "lost a stack, and passed on the site that is left. "
                  "TSAN_OPTIONS=history_size=7 loses fewer.");
}
