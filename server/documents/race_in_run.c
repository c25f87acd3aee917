// What one run says of a race: its status, why, and where its sites stood in that run's code.
#include "server/documents/race.h"

static bool has_both_stacks(struct view *view, struct arena *arena, const struct shown_hit *hit) {
    return browse_pair(view->db, arena, hit->pair).sites.count > 1;
}

void race_in_run(struct view *view, struct arena *arena, struct viewed_race *race, int64_t run,
                 shown_hit_vec hits) {
    race->run = view_run(view, run);
    race->hits = hits;
    race->deciding = &hits.items[0];
    for (const struct shown_hit *hit = hits.items + 1; hit < hits.items + hits.count; hit++) {
        enum status status = race->deciding->verdict.status;
        if (hit->verdict.status < status ||
            (hit->verdict.status == status && !has_both_stacks(view, arena, race->deciding) &&
             has_both_stacks(view, arena, hit)))
            race->deciding = hit;
    }
}

const struct sample *hit_sample(struct view *view, struct arena *arena,
                                const struct shown_hit *hit) {
    const struct sample *own = sample_load(view, arena, hit->sample);
    return own ? own : sample_load(view, arena, browse_pair(view->db, arena, hit->pair).sample);
}

static struct shown_site *site_of(const struct viewed_race *race, int64_t id) {
    VEC_EACH (site, &race->sites) {
        if (site->id == id)
            return site;
    }
    return NULL;
}

json_t *hit_explain(struct arena *arena, const struct viewed_race *race,
                    const struct shown_hit *hit, json_t *object) {
    const struct shown_site *site = site_of(race, hit->site);
    struct str label = site ? site_label(arena, site) : STR("its site");
    return JSON_SET(object, {"status", json_string(status_name(hit->verdict.status))},
                    {"why", json_text(verdict_explain(arena, hit->verdict, label))},
                    {"reason", json_string(reason_name(hit->verdict.reason))},
                    {"rule", json_string(match_method_name(hit->verdict.method))},
                    {"site", site ? json_id(site->id) : json_null()});
}

typedef VEC(struct shown_site *) site_refs;
typedef VEC(const struct attribution *) attribution_refs;

static int compare_sites(const void *a, const void *b) {
    const struct shown_site *const *x = a, *const *y = b;
    return ((*x)->line > (*y)->line) - ((*x)->line < (*y)->line);
}

static int compare_attributions(const void *a, const void *b) {
    const struct attribution *const *x = a, *const *y = b;
    return ((*x)->line > (*y)->line) - ((*x)->line < (*y)->line);
}

// The different locations in the project at which the report has its sites, by line.
static attribution_refs locations_of(struct arena *arena, const struct sample *sample) {
    attribution_refs locations = {0};
    for (uint32_t i = 0; i < sample->report->section_count; i++) {
        const struct section *section = &sample->report->sections[i];
        const struct attribution *location = sample_site(sample, section);
        if (!location || !section_is_key(sample->report, section) ||
            location->owner != OWNER_PROJECT)
            continue;
        bool is_there = false;
        VEC_EACH (other, &locations)
            is_there |=
                (*other)->line == location->line && str_equal((*other)->path, location->path);
        if (!is_there)
            VEC_PUSH(arena, &locations, location);
    }
    VEC_SORT(&locations, compare_attributions);
    return locations;
}

// Edits keep most of a site's function, file and order, so the likest go together first.
static void locate_sites(site_refs sites, attribution_refs locations, int64_t tree) {
    enum { SAME_FILE = 1, SAME_FUNCTION = 2 };
    for (int needed = SAME_FILE | SAME_FUNCTION; needed >= 0; needed--) {
        VEC_EACH (site, &sites) {
            VEC_EACH (location, &locations) {
                if (!*site || !*location)
                    continue;
                int likeness =
                    (str_equal((*site)->path, (*location)->path) ? SAME_FILE : 0) |
                    (str_equal((*site)->function, (*location)->name.stable) ? SAME_FUNCTION : 0);
                if (likeness < needed)
                    continue;
                if ((*location)->line > 0) {
                    (*site)->path = (*location)->path;
                    (*site)->line = (*location)->line;
                    (*site)->tree = tree;
                    if (!(*location)->is_inlined && (*location)->name.stable.len > 0)
                        (*site)->function = (*location)->name.stable;
                }
                *site = NULL;
                *location = NULL;
            }
        }
    }
}

static bool may_have_moved(const struct shown_site *site, const struct tree *tree) {
    const struct tree_file *file = tree_find(tree, site->path);
    return site->library.len == 0 && !(file && str_equal(file->hash, site->file_hash));
}

void race_locate_sites(struct view *view, struct arena *arena, struct viewed_race *race) {
    const struct tree *tree = view_tree(view, race->run->row.tree);
    bool any_moved = false;
    VEC_EACH (site, &race->sites)
        any_moved |= may_have_moved(site, tree);
    if (!any_moved)
        return;
    struct map placed = {0};
    VEC_EACH (hit, &race->hits) {
        id_vec ids = browse_pair(view->db, arena, hit->pair).sites;
        site_refs sites = {0};
        bool is_needed = false;
        for (size_t i = 0; i < ids.count; i++) {
            struct shown_site *site = site_of(race, ids.items[i]);
            if (!site || site->library.len > 0 || (i > 0 && ids.items[i] == ids.items[i - 1]))
                continue;
            VEC_PUSH(arena, &sites, site);
            is_needed |= map_add(arena, &placed, MAP_KEY(site->id)) && may_have_moved(site, tree);
        }
        const struct sample *sample = is_needed ? sample_load(view, arena, hit->sample) : NULL;
        if (!sample)
            continue;
        VEC_SORT(&sites, compare_sites);
        locate_sites(sites, locations_of(arena, sample), race->run->row.tree);
    }
}
