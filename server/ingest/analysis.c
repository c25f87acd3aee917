#include "server/ingest/analysis.h"

struct analysis analysis_make(struct arena *arena, const struct log *log, const struct tree *tree,
                              const str_vec *skips) {
    struct analysis analysis = {.arena = arena, .log = log};
    analysis.attributions = frames_attribute(arena, log, tree, skips);
    analysis.findings = findings_make(arena, log, analysis.attributions);
    return analysis;
}

void analysis_add_code(struct analysis *analysis, struct code code) {
    analysis->code = code;
    observed_sites_complete(&analysis->code, &analysis->findings);
}
