#include "server/ingest/warnings.h"

#include "server/ingest/class_callers.h"
#include "server/ingest/file_advice.h"
#include "server/ingest/lock_helper.h"
#include "server/store/seen_in.h"

enum { SITE_WARNINGS_MAX = 20 };

struct warner {
    struct judgement *judgement;
    struct arena *arena;
    str_vec *warnings;
    struct map said; // A set.
    size_t site_warnings;
};

static void say(struct warner *warner, struct str warning) {
    if (warning.len > 0 && map_add(warner->arena, &warner->said, warning) &&
        warner->site_warnings++ < SITE_WARNINGS_MAX)
        VEC_PUSH(warner->arena, warner->warnings, warning);
}

// All closures of a file have one name, so a closure goes by the definition around it.
static struct str caller_name(struct code *code, const struct attribution *caller) {
    const struct source *source = caller->name.is_closure ? code_source(code, caller->file) : NULL;
    const struct definition *around = source ? source_definition_at(source, caller->line) : NULL;
    if (!around)
        return caller->name.stable;
    return arena_format(code->arena, "%.*s in %.*s", STR_ARG(caller->name.stable),
                        STR_ARG(around->name));
}

// With a baseline file the store may be empty, so the file tells the callers and the old code.
static bool is_new_caller(struct judgement *judgement, const struct finding *finding, size_t side,
                          struct str name) {
    const struct tree_file *file = finding->sides.items[side].caller->file;
    const struct site *site = judgement->grouping.rulings[finding->index].sites[side];
    if (!judgement->file_rulings)
        return site_lacks_caller(judgement->db, site->id, name) &&
               !gate_is_unchanged(&judgement->analysis.code, &judgement->gate, site, file);
    const struct site *listed = judgement->file_rulings[finding->index].sites[side];
    return listed && callers_lack(listed->listing->callers, name) &&
           !tree_has_same(&judgement->checkout.file->sources, file);
}

static void check_caller(struct warner *warner, const struct finding *finding, size_t number) {
    struct judgement *judgement = warner->judgement;
    const struct ruling *ruling = &judgement->grouping.rulings[finding->index];
    const struct side *side = &finding->sides.items[number];
    const struct site *site = ruling->sites[number];
    struct code *code = &judgement->analysis.code;
    const struct attribution *caller = side->caller;
    const void *key[] = {site, caller};
    // A build that inlines has other callers than one that does not.
    if (!caller || !caller->file || caller->line == 0 || caller->is_inlined ||
        side->observed->location.inlined_into.len > 0 ||
        !map_add(warner->arena, &warner->said, MAP_KEY(key)))
        return;
    struct str name = caller_name(code, caller);
    bool is_known = ruling->verdict.status == STATUS_KNOWN;
    bool is_gained = is_known && is_new_caller(judgement, finding, number, name);
    if (is_gained)
        say(warner,
            arena_format(warner->arena,
                         "The known site %.*s (race %.*s) has a new caller in changed "
                         "code: %.*s at %.*s:%u.",
                         STR_ARG(location_describe(warner->arena, &side->observed->location)),
                         STR_ARG(site->race->name), STR_ARG(caller->name.text),
                         STR_ARG(caller->path), caller->line));
    // A pull request's caller is not noted, so that its next run warns again.
    if (!is_gained || judgement->is_baseline)
        site_note_caller(judgement->db, site->id, name);
}

static void check_rare(struct warner *warner, const struct finding *finding,
                       const struct ruling *ruling) {
    enum reason reason = ruling->verdict.reason;
    if (reason != REASON_RARE_SIDE && reason != REASON_RARE_CONNECTION)
        return;
    struct str site = location_describe(warner->arena,
                                        &finding->sides.items[ruling->deciding].observed->location);
    struct str race = ruling->pair->race->name;
    say(warner,
        arena_format(warner->arena,
                     "%.*s is a rare %s of the known race %.*s, in unchanged code. It passes until "
                     "that code changes; `racebook accept %.*s` keeps it known.",
                     STR_ARG(site), reason == REASON_RARE_SIDE ? "side" : "connection",
                     STR_ARG(race), STR_ARG(race)));
}

// `racebook run` runs the later cases again where a framework announces its cases.
static void check_excused(struct warner *warner, const struct finding *finding,
                          const struct ruling *ruling) {
    const struct judgement *judgement = warner->judgement;
    const struct test *test = finding->report->test;
    const program_vec *programs = &judgement->envelope->programs;
    int32_t index = judgement->analysis.log->inputs.items[finding->report->input].program;
    struct str program = index >= 0 ? programs->items[index].name : test ? test->program : STR("");
    enum told_by told_by = test && test->cases.count > 0 ? test->told_by : TOLD_BY_FRAME;
    bool is_whole_process = told_by == TOLD_BY_CTEST || told_by == TOLD_BY_CRAM;
    bool is_run_again =
        judgement->envelope->is_captured && told_by != TOLD_BY_FRAME && told_by != TOLD_BY_INLINE;
    if (ruling->verdict.reason == REASON_IN_TEST && !is_whole_process && !is_run_again &&
        !rules_excusing(judgement->in_force, program, STR("")))
        say(warner,
            STR("A case races on purpose, and ThreadSanitizer reports a race once in a process, so "
                "it may hide the same race in a later case. Put it last, or in a program of its "
                "own."));
}

static bool is_told_by_function(struct code *code, const struct finding *finding) {
    VEC_EACH (side, &finding->sides) {
        const struct location *location = &side->observed->location;
        if (location->library.len == 0 &&
            (location->precision == PRECISION_FUNCTION || !side->observed->file ||
             !code_has_source(code, side->observed->file)))
            return true;
    }
    return false;
}

static void add_count(struct warner *warner, size_t count, const char *predicate) {
    if (count > 0)
        VEC_PUSH(warner->arena, warner->warnings,
                 arena_format(warner->arena, "%zu %s %s", count, count == 1 ? "report" : "reports",
                              predicate));
}

void run_warnings_add(struct judgement *judgement, str_vec *warnings) {
    struct warner warner = {
        .judgement = judgement, .arena = judgement->analysis.arena, .warnings = warnings};
    size_t by_function = 0;
    size_t half_seen = 0;
    VEC_EACH (each, &judgement->analysis.findings.all) {
        const struct finding *finding = *each;
        const struct ruling *ruling = &judgement->grouping.rulings[finding->index];
        check_rare(&warner, finding, ruling);
        check_excused(&warner, finding, ruling);
        say(&warner, lock_helper_check(judgement, finding, ruling));
        for (size_t side = 0; finding->is_collision && side < finding->sides.count; side++)
            check_caller(&warner, finding, side);
        class_callers_note(judgement, finding, ruling);
        if (is_told_by_function(&judgement->analysis.code, finding))
            by_function += finding->report_count;
        if (finding->is_partial && !status_fails(ruling->verdict.status) &&
            ruling->verdict.reason != REASON_IN_TEST)
            half_seen += finding->report_count;
    }
    file_advice_add(judgement, warnings);
    if (warner.site_warnings > SITE_WARNINGS_MAX)
        VEC_PUSH(warner.arena, warnings,
                 arena_format(warner.arena, "%zu more warnings of these kinds are left out.",
                              warner.site_warnings - SITE_WARNINGS_MAX));
    add_count(
        &warner, by_function,
        "had no source or no line, and went by function name alone: a second race in a known "
        "function can pass. Run in the git checkout, with the tracked files and the binaries.");
    if (!judgement->envelope->is_captured)
        add_count(&warner, half_seen,
                  "lost a stack, and passed on the site that is left. "
                  "TSAN_OPTIONS=history_size=7 loses fewer.");
}
