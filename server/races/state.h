// The state of a site, and the one function that changes it. No I/O and no clock.
//
// Decisions and fixes belong to sites, and a race only sums them up (races/race_state.h). So
// merging and splitting change no verdict. A pair has a state too, for the connection of its sites.
// docs/architecture.md has the diagram.
#pragma once

#include "common/arena.h"

#define FOR_EVER INT64_MAX

struct ignore {
    int64_t until; // 0 if there is none.
    struct str reason;
    int64_t tree;  // The code that the site was last seen in then.
    bool is_filed; // A baseline file has been given it.
};

// The numbers are stored.
enum fix_phase {
    FIX_NONE,
    FIX_PENDING,   // The baseline is not known to have it.
    FIX_AWAITED,   // The baseline has shown the race since, in code that never had the fix.
    FIX_HOLDS,     // The baseline has it.
    FIX_REGRESSED, // The baseline has shown the race in code that has had the fix.
};

struct fix {
    enum fix_phase phase;
    struct str commit; // Empty if it is undated, or if runs have no commits.
    struct str copies; // The commits of its squashes, rebases and cherry-picks, a line each.
    bool is_undated;   // It is on some branch, and nobody said which.
    int64_t racy_tree; // The code that last showed the race before it; 0 if that is not known.
    int64_t last_run;  // The project's, when it was recorded. Runs up to it knew nothing of it.
    bool has_returned; // Code that has had it has shown the race, on any branch.
    bool is_waived;    // A person has accepted that.
    bool was_accepted; // Whether the site was accepted before that.
};

struct state {
    bool is_accepted;
    int64_t accepted_tree; // The code that it was accepted in.
    struct ignore ignore;
    struct fix fix;
    // What the fix replaced, for undoing it.
    struct ignore earlier_ignore;
    struct fix earlier_fix;
    // The baseline has shown it, and still has that code. This is worked out for each run.
    bool is_shown;
};

enum event_type {
    // A person's.
    EVENT_ACCEPT,
    EVENT_ACCEPT_RETURN, // Of a fixed race. It comes before the accept of the sites that showed.
    EVENT_UNACCEPT,
    EVENT_IGNORE,
    EVENT_UNIGNORE,
    EVENT_RESOLVE,
    EVENT_UNRESOLVE,
    // Racebook's own.
    EVENT_TIME_PASSED,
    EVENT_IGNORE_FILED,
    EVENT_VANISHED,       // A baseline has missed it too often for chance.
    EVENT_FIX_COPIED,     // To another commit.
    EVENT_FIX_ARRIVED,    // On the baseline.
    EVENT_FIX_MISSING,    // The baseline shows the race in code that never had the fix.
    EVENT_RETURNED,       // Some branch shows the race in code that has had the fix.
    EVENT_REGRESSED,      // The baseline does.
    EVENT_RETURN_DELETED, // The runs that showed that are deleted, at least the baseline's.
    EVENT_TYPE_COUNT,
};

struct event {
    enum event_type type;
    int64_t now;
    int64_t tree;         // For accept.
    bool renews_tree;     // For accept: no side of the race is left to fail against the older code.
    bool is_unlisted;     // For unaccept: nobody said so, but this branch's baseline file lacks it.
    struct ignore ignore; // For ignore.
    // For resolve and vanished. For a copy or an arrival only its commit, and for a deleted return
    // only whether one is left.
    struct fix fix;
    bool follows_fix;    // For resolve: its commit has had the present fix.
    bool is_fix_void;    // For unresolve: the fix's own commit has shown the race.
    struct arena *arena; // For resolve, vanished and a copy, which make text.
};

// The result borrows the texts of both.
struct state state_after(struct state state, const struct event *event);
// Leaves out `is_shown`, which is not stored.
bool state_equal(const struct state *a, const struct state *b);

bool state_is_ignored(const struct state *state, int64_t now);
// Whether a person has accepted or ignored it.
bool state_is_decided(const struct state *state, int64_t now);
// The same, or the baseline shows it and that counts for the run.
bool state_is_known(const struct state *state, bool sees_baseline, int64_t now);
// The code at which it was decided, with which a rare side's code is compared; or 0.
int64_t state_tree(const struct state *state);
// Whether it has a fix whose loss nobody has accepted.
bool state_has_fix(const struct state *state);
// Whether it has a fix that the baseline is not known to have.
bool state_awaits_fix(const struct state *state);
// Whether it fails a run whose code has had its fix. Once it is back on the baseline, it fails
// there and in nobody else's pull request.
bool state_can_regress(const struct state *state, bool sees_baseline, int64_t now);

// For regrouping: what holds for both, and what holds for either.
struct state state_common(struct state a, const struct state *b);
struct state state_inherit(struct state own, const struct state *inherited);
// The part of a site's state that a pair can have.
struct state state_for_pair(const struct state *state);
