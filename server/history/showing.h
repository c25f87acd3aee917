// "The baseline already shows it" lasts while the baseline's tip has that code.
#pragma once

#include "server/history/history.h"

// Whether the tip still has the code in which the baseline last showed the pair.
bool showing_lasts(struct history *history, const struct pair *pair);
