// Keeps a case that races on purpose from hiding the races of later cases (capture/later_cases.h).
#pragma once

#include "client/commands/rounds.h"

// Runs those cases of the round again, and adds what they report to it.
void on_purpose_run_later_cases(struct rounds *rounds, struct round *round);
