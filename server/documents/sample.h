// A stored report, parsed again, with the owner of each frame. For this module only.
#pragma once

#include "server/documents/view.h"
#include "server/judge/attribution.h"

struct sample {
    const struct report *report;
    const struct attribution *attributions; // By the frame's index.
    struct viewed_run *run;                 // Whose code its lines are of.
    struct str program;
};

// NULL if retention has taken the row. The result lives in `arena`.
const struct sample *sample_load(struct view *view, struct arena *arena, int64_t row);
// The attribution of the section's site, or NULL if it has no frames.
const struct attribution *sample_site(const struct sample *sample, const struct section *section);

// A brief report has no raw text, no sections but its accesses, and the tops of long stacks.
json_t *report_document(struct view *view, struct arena *arena, const struct sample *sample,
                        bool is_brief);
// The source around a site, or JSON's null if the store lacks it.
json_t *excerpt_document(struct view *view, const struct sample *sample,
                         const struct attribution *site, uint32_t max_lines);
