#include "server/ingest/analysis.h"

#include "server/ingest/report_tests.h"

// For each report; NULL if there is no rule about tests.
static const int64_t *find_excuses(const struct analysis *analysis, const struct rules *rules,
                                   const program_vec *programs) {
    if (rules->tests.count == 0)
        return NULL;
    const struct log *log = analysis->log;
    SCOPED(arena_release) struct arena scratch = {0};
    const struct test **tests = report_tests_find(&scratch, log, analysis->attributions, programs);
    int64_t *until = ARENA_NEW(analysis->arena, int64_t, log->reports.count);
    for (size_t i = 0; i < log->reports.count; i++) {
        bool is_same = i > 0 && tests[i] == tests[i - 1];
        const struct inside_rule *rule = is_same ? NULL : rules_excusing_test(rules, tests[i]);
        until[i] = is_same ? until[i - 1] : rule ? rule->until : 0;
    }
    return until;
}

void analysis_make(struct analysis *analysis, const struct log *log, struct code code,
                   const struct rules *rules, const program_vec *programs) {
    const str_vec *skips = &rules->skips;
    struct arena *arena = code.arena;
    *analysis = (struct analysis){.arena = arena, .log = log, .code = code};
    analysis->attributions = frames_attribute(arena, log, code.tree, skips);
    analysis->findings = findings_make(arena, log, analysis->attributions, &analysis->code, skips,
                                       find_excuses(analysis, rules, programs));
    observed_sites_complete(&analysis->code, &analysis->findings.observed_sites);
    observed_sites_complete(&analysis->code, &analysis->findings.reported_sites);
}
