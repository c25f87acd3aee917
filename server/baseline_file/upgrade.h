// Moves a baseline file's sites from ThreadSanitizer's lines to their true accesses.
#pragma once

#include "server/judge/follow.h"

// `seen` is the store's graph, for this alone. It has the accesses that runs have shown.
void baseline_file_upgrade(struct code *code, struct race_graph *file, struct race_graph *seen);
