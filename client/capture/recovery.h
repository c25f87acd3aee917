// What is left when racebook is killed during a round: the capture folder, and the logs in it.
#pragma once

#include "client/capture/folder.h"

// Lets the run's own folder lead to the capture folder, until recovery_unmark.
void recovery_mark(struct arena *arena, struct str run_folder, const struct capture_folder *folder);
void recovery_unmark(struct arena *arena, struct str run_folder);
// For a run that nobody works on any more: moves its last round's logs into its folder, and removes
// the capture folder. Returns whether the run's folder holds any file then.
bool recovery_collect_logs(struct str run_folder);
