// Puts a site where a run has observed it.
#pragma once

#include "server/judge/follow.h"
#include "server/judge/observed.h"

// Gives it the location, an anchor there, and the lines that ThreadSanitizer reported. With
// `is_kept` it goes on standing for all that is reported at those lines (reported.h).
void site_place(struct code *code, struct site *site, const struct observed_site *observed,
                bool is_kept);
// The same for a site that has matched the observed one by its anchor. Most often it does nothing.
void site_update(struct code *code, struct site *site, const struct observed_site *observed);
