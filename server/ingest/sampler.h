// Writes a run's reports out as samples. With many, a second thread does so while the caller
// stores the rest of the run.
#pragma once

#include "server/database/db.h"
#include "server/tsan/report.h"

// Call inside a write transaction. The log must not change while the sampler lives.
struct sampler *sampler_create(struct db *db, const struct log *log, int64_t run);
// Returns the id that the sample will have. `program` must outlive the sampler.
int64_t sampler_add(struct sampler *sampler, const struct report *report, struct str program);
// Call once, after the last sampler_add.
void sampler_start(struct sampler *sampler);
// Stores the samples and releases the sampler.
void sampler_finish(struct sampler *sampler);
