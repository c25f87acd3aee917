#include "server/history/showing.h"

#include "server/judge/follow.h"
#include "server/store/seen_in.h"

// The run shows the race, so where its code is the tip's, the tip has racy code.
static bool run_is_like_tip(struct history *history, struct region region) {
    struct code *tip = history_code(history, history->tip.tree);
    return history->code->tree && tree_find(tip->tree, region.path) &&
           region_compare(history->code, tip, region) == CODE_SAME;
}

static bool was_renamed(struct code *shown, struct code *tip, struct str path) {
    const struct tree_file *file = tree_find(shown->tree, path);
    if (!file || tree_find(tip->tree, path))
        return false;
    str_vec added = tree_paths_not_in(tip->arena, tip->tree, shown->tree);
    VEC_EACH (other, &added) {
        if (str_equal(tree_find(tip->tree, *other)->hash, file->hash))
            return true;
    }
    return false;
}

static bool tip_has_site(struct history *history, const struct showing *showing,
                         struct site *site) {
    struct code *shown = history_code(history, showing->tree);
    struct code *tip = history_code(history, history->tip.tree);
    struct region region = site_region(site);
    enum likeness likeness = region_compare(shown, tip, region);
    if (likeness == CODE_SAME || was_renamed(shown, tip, region.path))
        return true;
    if (likeness == CODE_UNTOLD &&
        history_contains(history, history->tip.commit, showing->commit) != CONTAINS_NO)
        return true;
    if (site_is_lost(history->code, site))
        return false;
    if (site->matched_in)
        region.path = site->matched_in->path;
    return run_is_like_tip(history, region);
}

// The change that brought the race may be in a caller, or in a declaration beside the site.
static bool was_reverted(struct history *history, const struct pair *pair) {
    struct code *before = history_code(history, pair->showing.tree_before);
    struct code *shown = history_code(history, pair->showing.tree);
    struct code *tip = history_code(history, history->tip.tree);
    if (!before->tree || history->code->tree_id == history->tip.tree)
        return false;
    if (before == tip &&
        history_contains(history, history->tip.commit, pair->showing.commit) == CONTAINS_NO)
        return true;
    str_vec paths = race_files(history->db, history->arena, pair->race->id);
    VEC_EACH (path, &paths) {
        struct region file = {.path = *path};
        if (region_compare(before, tip, file) == CODE_SAME &&
            region_compare(before, shown, file) != CODE_SAME && !run_is_like_tip(history, file))
            return true;
    }
    return false;
}

bool showing_lasts(struct history *history, const struct pair *pair) {
    const struct showing *showing = &pair->showing;
    if (showing->tree && showing->tree == history->tip.tree)
        return true;
    if (!history_code(history, showing->tree)->tree ||
        !history_code(history, history->tip.tree)->tree)
        return history_contains(history, history->tip.commit, showing->commit) != CONTAINS_NO;
    VEC_EACH (site, &pair->sites) {
        if ((*site)->location.library.len == 0 && !tip_has_site(history, showing, *site))
            return false;
    }
    return !was_reverted(history, pair);
}
