#include "server/history/fix.h"

#include "server/store/ancestry.h"
#include "server/store/fixes.h"
#include "server/store/seen_in.h"

struct fix fix_at_commit(struct history *history, const struct race *race, struct str commit) {
    bool has_arrived = history_contains(history, history->tip.commit, commit) == CONTAINS_YES;
    struct fix fix = {.phase = has_arrived ? FIX_HOLDS : FIX_PENDING,
                      .commit = commit,
                      .last_run = run_last(history->db, history->project, STR(""))};
    run_code_vec runs = race_recent_codes(history->db, history->arena, race->id);
    VEC_EACH (run, &runs) {
        bool is_before = history_contains(history, commit, run->commit) == CONTAINS_YES;
        if (is_before || !fix.racy_tree)
            fix.racy_tree = run->tree;
        if (is_before)
            break;
    }
    return fix;
}

// Ever wider places to look for a fix in.
enum reach { REACH_FUNCTIONS, REACH_FILES, REACH_STACKS, REACH_PROJECT };

static region_vec regions_of(struct history *history, const site_vec *sites, enum reach reach,
                             const struct code *racy, const struct code *fixed) {
    region_vec regions = {0};
    str_vec paths = {0};
    if (reach == REACH_PROJECT)
        tree_changes(history->arena, racy->tree, fixed->tree, &paths);
    else if (reach == REACH_STACKS)
        paths = race_files(history->db, history->arena, sites->items[0]->race->id);
    VEC_EACH (path, &paths)
        VEC_PUSH(history->arena, &regions, (struct region){.path = *path});
    for (size_t i = 0; reach <= REACH_FILES && i < sites->count; i++) {
        struct region region = site_region(sites->items[i]);
        if (reach == REACH_FILES)
            region.definition = STR("");
        if (sites->items[i]->location.library.len == 0)
            VEC_PUSH(history->arena, &regions, region);
    }
    return regions;
}

// The narrowest edit that can be the fix, as whatever else changed may not be copied with it.
static struct patch patch_of(struct history *history, const site_vec *sites, enum reach widest,
                             struct code *racy, struct code *fixed) {
    struct patch patch = {0};
    for (enum reach reach = 0; reach <= widest && patch.regions.count == 0; reach++) {
        region_vec regions = regions_of(history, sites, reach, racy, fixed);
        patch = patch_between(racy, fixed, &regions);
    }
    return patch;
}

static bool tip_lacks_fix(struct history *history, const struct race *race, const struct fix *fix) {
    if (!history->tip.run) {
        run_code_vec runs = race_recent_codes(history->db, history->arena, race->id);
        return runs.count > 0 && runs.items[0].commit.len > 0;
    }
    struct code *racy = history_code(history, fix->racy_tree);
    struct code *tip = history_code(history, history->tip.tree);
    return race_showed_at(history->db, race->id, history->tip.commit) ||
           (racy->tree && tip->tree &&
            patch_of(history, &race->sites, REACH_STACKS, racy, tip).regions.count == 0);
}

struct fix fix_at_tip(struct history *history, const struct race *race) {
    struct fix fix = fix_at_commit(history, race, history->tip.commit);
    if (tip_lacks_fix(history, race, &fix)) {
        fix.is_undated = true;
        fix.phase = FIX_PENDING;
        fix.commit = STR("");
    }
    return fix;
}

// Empty if no run has told of the commit.
static struct str find_commit(struct history *history, const struct fix *fix) {
    if (fix->commit.len == 0)
        return STR("");
    str_vec found = commits_starting(history->db, history->arena, history->project, fix->commit);
    bool is_found = found.count == 1 || (found.count > 1 && str_equal(found.items[0], fix->commit));
    return is_found ? found.items[0] : STR("");
}

struct str fix_commit(struct history *history, const struct fix *fix) {
    struct str found = find_commit(history, fix);
    return found.len > 0 ? found : fix->commit;
}

// A fix comes after the race, so it cannot hide in the history before a commit that showed it.
static bool is_told_since_race(struct history *history, const struct site *site,
                               struct str commit) {
    run_code_vec runs = race_recent_codes(history->db, history->arena, site->race->id);
    VEC_EACH (run, &runs) {
        if (run->run <= site->state.fix.last_run)
            return commits_are_told_since(&history->commits, commit, run->commit);
    }
    return false;
}

static enum containment contains_original(struct history *history, const struct site *site,
                                          struct str commit) {
    const struct fix *fix = &site->state.fix;
    if (fix->is_undated)
        return CONTAINS_NO;
    struct str found = find_commit(history, fix);
    enum containment answer =
        history_contains(history, commit, found.len > 0 ? found : fix->commit);
    bool is_unseen = found.len == 0 && fix->commit.len > 0;
    return answer == CONTAINS_UNTOLD && is_unseen && is_told_since_race(history, site, commit)
               ? CONTAINS_NO
               : answer;
}

enum containment fix_is_contained(struct history *history, const struct site *site,
                                  struct str commit) {
    enum containment answer = contains_original(history, site, commit);
    struct str copies = site->state.fix.copies;
    for (struct str copy; answer != CONTAINS_YES && str_next(&copies, '\n', &copy);) {
        // A copy that may only be on some branch raises no doubt.
        enum containment of_copy = history_contains(history, commit, copy);
        if (of_copy == CONTAINS_YES ||
            (of_copy == CONTAINS_UNTOLD && !state_awaits_fix(&site->state)))
            answer = of_copy;
    }
    return answer;
}

static bool any_showed_at(struct history *history, const site_vec *sites, struct str commit) {
    VEC_EACH (site, sites) {
        if (site_showed_at(history->db, (*site)->race->id, (*site)->id, commit))
            return true;
    }
    return false;
}

// Code from before the race can look just like the fixed code. The parts of a merged race began at
// different commits.
static bool follows_race(struct history *history, const site_vec *sites, struct str commit) {
    int64_t race = sites->items[0]->race->id;
    run_code_vec runs = race_recent_codes(history->db, history->arena, race);
    VEC_EACH (run, &runs) {
        if (history_contains(history, commit, run->commit) != CONTAINS_NO &&
            (!race_showed_at(history->db, race, run->commit) ||
             any_showed_at(history, sites, run->commit)))
            return true;
    }
    return false;
}

static bool has_fixed_code(struct history *history, const site_vec *sites,
                           const struct run_code *run, int64_t tree_before) {
    const struct site *site = sites->items[0];
    const struct fix *fix = &site->state.fix;
    struct code *racy = history_code(history, fix->racy_tree);
    struct code *code = history_code(history, run->tree);
    if (!racy->tree || !code->tree)
        return false;
    int64_t original = run_at_commit(history->db, history->project, fix_commit(history, fix));
    struct code *fixed = history_code(history, run_tree(history->db, original));
    // Where no run had the fix itself, the first edit of the sites that hides the race stands in.
    if (!fixed->tree)
        return run->is_complete &&
               patch_of(history, sites, REACH_FUNCTIONS, racy, code).regions.count > 0 &&
               follows_race(history, sites, run->commit);
    struct patch patch = patch_of(history, sites, REACH_PROJECT, racy, fixed);
    if (!patch_is_in(&patch, code))
        return false;
    struct code *before = history_code(history, tree_before);
    return (before->tree && !patch_is_in(&patch, before)) ||
           follows_race(history, sites, run->commit);
}

bool fix_is_copied(struct history *history, const site_vec *sites, const struct run_code *run,
                   int64_t tree_before) {
    if (any_showed_at(history, sites, run->commit))
        return false;
    struct str commit = fix_commit(history, &sites->items[0]->state.fix);
    return has_fixed_code(history, sites, run, tree_before) &&
           history_contains(history, commit, run->commit) != CONTAINS_YES;
}
