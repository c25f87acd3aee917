// A smart pointer's count is changed by way of its own constructors, so a site's callers would all
// be of its own class. This notes the ways to such a site from outside, for the offer to skip it.
#pragma once

#include "server/ingest/judgement.h"

void class_callers_note(struct judgement *judgement, const struct finding *finding,
                        const struct ruling *ruling);
