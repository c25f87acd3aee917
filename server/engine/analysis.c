#include "server/engine/analysis.h"

struct analysis analysis_make(struct arena *arena, const struct log *log, const struct tree *tree,
                              const str_vec *skips) {
    struct analysis analysis = {.arena = arena, .log = log};
    analysis.origins = origins_find(arena, log, tree, skips);
    analysis.findings = findings_make(arena, log, analysis.origins);
    return analysis;
}

void analysis_add_code(struct analysis *analysis, struct code code) {
    analysis->code = code;
    places_complete(&analysis->code, &analysis->findings);
}
