#include "server/baseline_file/upgrade.h"

static bool is_reported_at(struct code *code, struct site *seen, const struct site *old) {
    const struct location *theirs = &seen->location;
    if (theirs->column == 0 || !str_equal(theirs->kind, old->location.kind) ||
        !site_locate(code, seen))
        return false;
    struct reported reported = site_reported_lines(code, seen);
    if (old->location.precision != PRECISION_LINE)
        return reported_has(&reported, 0) &&
               (function_equal(theirs->function, old->location.function) ||
                str_equal(theirs->inlined_into, old->location.function));
    for (size_t i = 0; i < reported.count; i++) {
        if (anchor_match_has_line(&old->anchor_match, reported.lines[i].line))
            return true;
    }
    return reported.count == 0 &&
           anchor_match_has_line(&old->anchor_match, seen->anchor_match.first_line);
}

// It goes on standing for what it stood for, until its file changes.
static void take_place(struct code *code, struct site *site, const struct site *seen) {
    struct site moved = *seen;
    site_refresh(code, &moved, 0);
    struct reported reported = reported_read(moved.location.reported);
    reported.is_kept = reported.count > 0;
    site->location = moved.location;
    site->location.reported = reported_write(code->arena, &reported);
    site->anchor = moved.anchor;
    site->matched_in = NULL;
}

static void add_beside(struct race_graph *file, struct site *added, const struct site *old) {
    VEC_EACH (pair, &old->pairs) {
        VEC_PUSH(file->arena, &(*pair)->sites, added);
        VEC_PUSH(file->arena, &added->pairs, *pair);
    }
}

static void upgrade_site(struct code *code, struct race_graph *file, struct race_graph *seen,
                         struct site *site) {
    // One without a line has no anchor if its function is a closure.
    bool is_there = site_locate(code, site) || site->location.precision == PRECISION_INLINED;
    const struct site old = *site;
    struct map taken = {0};
    VEC_EACH (each, graph_find(seen, BY_PATH, old.location.path)) {
        if (!is_there || !is_reported_at(code, *each, &old))
            continue;
        const uintptr_t key[] = {(uintptr_t)(*each)->anchor_match.access,
                                 (*each)->anchor_match.first_line};
        if (!map_add(code->arena, &taken, MAP_KEY(key)))
            continue;
        if (taken.entries.count > 1) {
            struct site copy = old;
            copy.pairs = (pair_vec){0};
            site = graph_add_site(file, copy);
            add_beside(file, site, &old);
        }
        take_place(code, site, *each);
    }
}

void baseline_file_upgrade(struct code *code, struct race_graph *file, struct race_graph *seen) {
    // What is added stands at its access already.
    for (size_t i = 0, count = file->sites.count; i < count; i++) {
        struct site *site = file->sites.items[i];
        if (site->location.column == 0 && site->location.library.len == 0 && !site->race->is_set)
            upgrade_site(code, file, seen, site);
    }
}
