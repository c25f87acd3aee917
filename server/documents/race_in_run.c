// What one run says of a race: its status, why, and where its sites stood in that run's code.
#include "server/documents/race.h"
#include "server/races/graph.h"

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

// As the sample has it. A site at ThreadSanitizer's line may stand for several accesses.
static void locate_site(struct shown_site *site, const struct sample_site *judged, int64_t tree) {
    bool has_better_name = str_equal(function_short(site->function), judged->function);
    site->function = has_better_name ? site->function : judged->function;
    site->path = judged->path;
    site->line = judged->extent.line;
    site->column = judged->extent.column;
    site->expression = judged->expression;
    site->data = judged->data;
    site->is_approximate = judged->is_approximate;
    site->tree = tree;
}

void race_locate_sites(struct view *view, struct arena *arena, struct viewed_race *race) {
    const struct tree *tree = view_tree(view, race->run->row.tree);
    struct map wanted = {0};
    VEC_EACH (site, &race->sites) {
        const struct tree_file *file = tree_find(tree, site->path);
        bool is_current = file && str_equal(file->hash, site->file_hash) && site->column > 0;
        if (site->library.len == 0 && !is_current)
            map_entry(arena, &wanted, MAP_KEY(site->id))->value = site;
    }
    for (size_t i = 0, left = wanted.entries.count; i < race->hits.count && left > 0; i++) {
        sample_site_vec sites = sample_sites_get(view->db, arena, race->hits.items[i].sample);
        VEC_EACH (judged, &sites) {
            struct shown_site *site = map_get(&wanted, MAP_KEY(judged->site));
            if (!site || judged->extent.line == 0 || judged->path.len == 0)
                continue;
            locate_site(site, judged, race->run->row.tree);
            map_entry(arena, &wanted, MAP_KEY(judged->site))->value = NULL;
            left--;
        }
    }
}
