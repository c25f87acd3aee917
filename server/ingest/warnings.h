// The warnings of a run that has been judged and stored: what passed that a person should see.
#pragma once

#include "server/ingest/judgement.h"

// Also notes the sites' callers, for later runs to compare with.
void run_warnings_add(struct judgement *judgement, str_vec *warnings);
