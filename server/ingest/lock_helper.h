// A project that takes its locks through a class or function of its own has one site for all its
// deadlocks, until it skips that helper.
#pragma once

#include "server/ingest/judgement.h"

// A warning if the finding is a known deadlock in what may be such a helper, and was reached in a
// way that it had not been; otherwise empty. Notes the ways that later runs need not warn of.
struct str lock_helper_check(struct judgement *judgement, const struct finding *finding,
                             const struct ruling *ruling);
