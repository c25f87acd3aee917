// The steps that the operations of triage.h share.
#pragma once

#include "server/store/races.h"
#include "server/triage/triage.h"

typedef VEC(struct race *) race_vec;

struct race_graph *triage_open(const struct triage *triage);
void triage_save(const struct triage *triage, struct race_graph *graph);
// Loads triage->races, and empties that list for the races that will be changed.
race_vec triage_take_races(struct triage *triage, struct race_graph *graph);
// Adds to the race's history, and lists it as changed.
void triage_record(struct triage *triage, int64_t race, struct decision decision);
// Warns "Race ID ...", with `text` for the dots. Of very many, only the first are named.
void triage_warn(struct triage *triage, const struct race *race, struct str text);
