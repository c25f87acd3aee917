// Which code has had a fix. A squash, a rebase or a cherry-pick gives a fix another commit, so it
// is also told by what it changed.
#pragma once

#include "server/history/history.h"

// The fix of a race at `commit`, which may be empty.
struct fix fix_at_commit(struct history *history, const struct race *race, struct str commit);
// The same at the baseline's tip. It is undated if the tip has the code that last showed the race.
struct fix fix_at_tip(struct history *history, const struct race *race);

// The fix's commit, in full if a short id was given and the commit is known by now.
struct str fix_commit(struct history *history, const struct fix *fix);
// Whether `commit` contains the site's fix, or a commit that was found to be a copy of it.
enum containment fix_is_contained(struct history *history, const struct site *site,
                                  struct str commit);
// Whether a stored run is of a copy of the fix that `sites` share. `tree_before` is the code that
// its branch had before, or 0.
bool fix_is_copied(struct history *history, const site_vec *sites, const struct run_code *run,
                   int64_t tree_before);
