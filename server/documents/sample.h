// A stored report, parsed again, with the owner of each frame and the sites that it was judged by.
// For this module only.
#pragma once

#include "server/documents/view.h"
#include "server/judge/attribution.h"
#include "server/store/sample_sites.h"

struct sample {
    const struct report *report;
    const struct attribution *attributions; // By the frame's index.
    struct viewed_run *run;                 // Whose code its lines are of.
    struct str program;
    sample_site_vec sites;
};

// NULL if retention has taken the row. The result lives in `arena`.
const struct sample *sample_load(struct view *view, struct arena *arena, int64_t row);
// As it was judged. A stack that was not, such as a thread's creation, gets its innermost frame of
// the project's. The section has frames.
struct sample_site sample_site_of(const struct sample *sample, const struct section *section);
bool section_has_frames(const struct section *section);

// A brief report has no raw text, no sections but its accesses, and the tops of long stacks.
json_t *report_document(struct view *view, struct arena *arena, const struct sample *sample,
                        bool is_brief);
// The source around a site, or JSON's null if the store lacks it.
json_t *excerpt_document(struct view *view, const struct sample *sample,
                         const struct sample_site *site, uint32_t max_lines);
struct function_outline {
    uint32_t line_count; // 0 if the store lacks the source.
    struct str site_line;
    bool defines_data; // The site's data starts with the name of one of the file's definitions.
};
// Of the definition around a site.
struct function_outline excerpt_outline(struct view *view, const struct sample *sample,
                                        const struct sample_site *site);
// The frames of a section, and in `*site_index` the site's among them. `site` is NULL without any.
json_t *stack_document(struct view *view, struct arena *arena, const struct sample *sample,
                       const struct stack *stack, const struct sample_site *site, bool is_brief,
                       size_t *site_index);
// What a reader should know about how the report came about: an array of sentences.
json_t *report_notes(struct arena *arena, const struct sample *sample);
