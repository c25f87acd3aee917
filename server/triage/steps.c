#include "server/triage/steps.h"

#include "server/store/graph_load.h"

enum { RACE_WARNINGS_MAX = 20 };

struct race_graph *triage_open(const struct triage *triage) {
    return graph_open(triage->db, triage->arena, triage->project, STR(""));
}

void triage_save(const struct triage *triage, struct race_graph *graph) {
    graph_save(triage->db, graph, &(struct graph_saving){.project = triage->project});
}

race_vec triage_take_races(struct triage *triage, struct race_graph *graph) {
    race_vec races = {0};
    VEC_EACH (id, &triage->races) {
        struct race *race = graph_load_race(graph, *id);
        if (race && race->sites.count > 0)
            VEC_PUSH(triage->arena, &races, race);
    }
    triage->races = (id_vec){0};
    return races;
}

void triage_record(struct triage *triage, int64_t race, struct decision decision) {
    decision.actor = triage->actor;
    decision.at = triage->now;
    if (decision.note.len == 0)
        decision.note = triage->note;
    race_record(triage->db, race, &decision);
    VEC_PUSH(triage->arena, &triage->races, race);
}

void triage_warn(struct triage *triage, const struct race *race, struct str text) {
    if (++triage->passed_over <= RACE_WARNINGS_MAX + 1)
        VEC_PUSH(triage->arena, &triage->warnings,
                 arena_format(triage->arena, "Race %.*s %.*s", STR_ARG(race->name), STR_ARG(text)));
    else
        triage->warnings.items[triage->warnings.count - 1] =
            arena_format(triage->arena, "%zu more warnings about races are left out.",
                         triage->passed_over - RACE_WARNINGS_MAX);
}
