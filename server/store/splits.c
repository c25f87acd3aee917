#include "server/store/splits.h"

#include "server/races/split.h"
#include "server/store/graph_load.h"
#include "server/store/races.h"

// Regrouping may have taken a part's sites to another race.
id_vec site_leaving_parts(struct db *db, struct arena *arena, const struct site *site) {
    id_vec parts = split_leaving_parts(arena, site);
    VEC_EACH (part, &parts) {
        if (*part == site->race->id || race_current(db, *part) != site->race->id)
            return (id_vec){0};
    }
    return parts;
}

// What holds for all the sites of one part.
struct part_split {
    bool undoes_merge, is_possible;
};

id_vec race_splittable_sites(struct db *db, struct arena *arena, int64_t project, int64_t row) {
    SCOPED(arena_release) struct arena scratch = {0};
    struct race *race = graph_load_race(graph_open(db, &scratch, project, STR("")), row);
    id_vec splittable = {0};
    struct map by_part = {0};
    for (size_t i = 0; race && i < race->sites.count; i++) {
        const struct site *site = race->sites.items[i];
        struct map_entry *entry = map_entry(&scratch, &by_part, MAP_KEY(site->part));
        struct part_split *split = entry->value;
        if (!split) {
            id_vec parts = site_leaving_parts(db, &scratch, site);
            split = entry->value = ARENA_NEW(&scratch, struct part_split, 1);
            split->undoes_merge = parts.count > 0;
            split->is_possible = split->undoes_merge && split_parts_is_possible(race, &parts);
        }
        if (split->undoes_merge ? split->is_possible : split_site_is_possible(site))
            VEC_PUSH(arena, &splittable, site->id);
    }
    return splittable;
}
