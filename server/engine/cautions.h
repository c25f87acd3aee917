// The warnings of a run that has been judged and stored: what passed that a person should see.
#pragma once

#include "server/engine/trial.h"

// Also notes the sites' callers, for later runs to compare with.
void cautions_add(struct trial *trial, str_vec *warnings);
