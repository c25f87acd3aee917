#include "server/ingest/analysis.h"

void analysis_make(struct analysis *analysis, const struct log *log, struct code code,
                   const str_vec *skips) {
    struct arena *arena = code.arena;
    *analysis = (struct analysis){.arena = arena, .log = log, .code = code};
    analysis->attributions = frames_attribute(arena, log, code.tree, skips);
    analysis->findings = findings_make(arena, log, analysis->attributions, &analysis->code, skips);
    observed_sites_complete(&analysis->code, &analysis->findings.observed_sites);
    observed_sites_complete(&analysis->code, &analysis->findings.reported_sites);
}
