// What a run can tell about its baseline file.
#pragma once

#include "server/ingest/judgement.h"

// Call once the run and its hits are stored.
void file_advice_add(struct judgement *judgement, str_vec *warnings);
