// Makes a local data folder agree with its checkout's baseline file, so that lists and pages show
// the file's races under the file's ids, and as the gate judges them.
#pragma once

#include "server/baseline_file/format.h"
#include "server/source/code.h"
#include "server/triage/triage.h"

// What an earlier version of the file had and this one lacks is undecided again. Other decisions of
// the store's stay.
void triage_mirror(struct triage *triage, struct code *code, struct baseline_file *file);
