#include "server/judge/gate.h"

#include <string.h>

struct judge {
    struct race_graph *graph;
    struct code *code;
    const struct gate *gate;
    const struct match *matches;
    struct map members; // A set of matches and their sites, for deadlocks and the like.
};

static bool is_known(const struct judge *judge, const struct state *state) {
    return state_is_known(state, judge->gate->sees_baseline, judge->gate->now);
}

static bool is_known_site(const struct judge *judge, const struct site *site) {
    return site && is_known(judge, &site->state);
}

static const struct match *match_of(const struct judge *judge, const struct finding *finding,
                                    size_t side) {
    return &judge->matches[finding->sides.items[side].observed->index];
}

// A guess among the sites of a function holds only while there are enough known ones to go round.
static bool is_crowded(const struct judge *judge, const struct match *match) {
    for (size_t i = 0; match->rivals && i < match->rivals->count; i++) {
        const site_vec *sites = &match->rivals->items[i]->sites;
        if (sites->count == 0 || !is_known_site(judge, sites->items[0]))
            return true;
    }
    return false;
}

static int rate_sites(const struct judge *judge, struct site *a, struct site *b) {
    int score = 8 * (is_known_site(judge, a) + is_known_site(judge, b));
    if (a && b)
        score += 4 * (site_leader(a) == site_leader(b)) + 2 * (a->race == b->race);
    return score + !(a && state_has_fix(&a->state)) * !(b && state_has_fix(&b->state));
}

// Where a line holds several sites, takes those that are known to collide.
static void choose_sites(const struct judge *judge, const struct finding *finding,
                         struct ruling *ruling) {
    size_t last = finding->sides.count - 1;
    const site_vec *firsts = &match_of(judge, finding, 0)->sites;
    const site_vec *seconds = &match_of(judge, finding, last)->sites;
    int best = -1;
    for (size_t i = 0; i == 0 || i < firsts->count; i++) {
        for (size_t j = 0; j == 0 || j < seconds->count; j++) {
            struct site *a = firsts->count > 0 ? firsts->items[i] : NULL;
            struct site *b = seconds->count > 0 ? seconds->items[j] : NULL;
            int score = rate_sites(judge, a, b);
            if (score > best && (firsts != seconds || i == j)) {
                best = score;
                ruling->sites[0] = a;
                ruling->sites[last] = b;
            }
        }
    }
}

// Fills `sites` if each observed site of the finding is a different site of the pair, and none is
// left.
static bool is_same_set(const struct judge *judge, const struct finding *finding,
                        const struct pair *pair, struct site **sites) {
    if (pair->sites.count != finding->sides.count && !finding->is_partial)
        return false;
    site_vec used = {sites, 0, finding->sides.count};
    for (size_t side = 0; side < finding->sides.count; side++) {
        VEC_EACH (site, &pair->sites) {
            const void *key[] = {match_of(judge, finding, side), *site};
            if (used.count == side && map_get(&judge->members, MAP_KEY(key)) &&
                !sites_hold(&used, *site))
                sites[used.count++] = *site;
        }
        if (used.count == side)
            return false;
    }
    return true;
}

// Many deadlocks can share one observed site, so the search starts from the observed site that the
// fewest have.
static const site_vec *fewest_sites(const struct judge *judge, const struct finding *finding) {
    const site_vec *fewest = &match_of(judge, finding, 0)->sites;
    for (size_t side = 1; side < finding->sides.count; side++) {
        const site_vec *sites = &match_of(judge, finding, side)->sites;
        fewest = sites->count < fewest->count ? sites : fewest;
    }
    return fewest;
}

static void choose_set(const struct judge *judge, const struct finding *finding,
                       struct ruling *ruling) {
    struct site **sites = ARENA_NEW(judge->graph->arena, struct site *, finding->sides.count);
    const site_vec *candidates = fewest_sites(judge, finding);
    VEC_EACH (site, candidates) {
        VEC_EACH (pair, &(*site)->pairs) {
            bool is_better = !ruling->pair || (!is_known(judge, &ruling->pair->state) &&
                                               is_known(judge, &(*pair)->state));
            // A site's first pair is its set, also if only a baseline file has told of that.
            bool is_set = !(*pair)->is_link || pair == (*site)->pairs.items;
            if (is_better && is_set && is_same_set(judge, finding, *pair, sites)) {
                ruling->pair = *pair;
                memcpy(ruling->sites, sites, finding->sides.count * sizeof(struct site *));
            }
        }
    }
}

bool gate_is_unchanged(struct code *code, const struct gate *gate, const struct site *site,
                       const struct tree_file *file) {
    const int64_t *trees = gate->baseline_trees;
    if (gate->sees_baseline && (trees[0] || trees[1]))
        return tree_has_same(code_tree(code, trees[0]), file) ||
               tree_has_same(code_tree(code, trees[1]), file);
    return tree_has_same(code_tree(code, site ? state_tree(&site->state) : gate->passed_tree),
                         file);
}

// Without a site, asks whether the code is old at all.
static bool is_in_old_code(const struct judge *judge, const struct finding *finding,
                           const struct site *site) {
    VEC_EACH (file, &finding->files) {
        if (!gate_is_unchanged(judge->code, judge->gate, site, *file))
            return false;
    }
    return finding->files.count > 0 && !finding->has_untold_files;
}

static void decide(struct ruling *ruling, enum status status, enum reason reason, size_t side) {
    ruling->verdict.status = status;
    ruling->verdict.reason = reason;
    ruling->deciding = side;
}

// The first row of the table. Leaves the status known, with any reason, if it does not apply.
static void judge_sites(const struct judge *judge, const struct finding *finding,
                        struct ruling *ruling) {
    size_t known_count = 0;
    size_t known = 0;
    size_t unknown = 0;
    for (size_t side = finding->sides.count; side-- > 0;) {
        if (is_known_site(judge, ruling->sites[side]) &&
            !is_crowded(judge, match_of(judge, finding, side))) {
            known = side;
            known_count++;
        } else {
            unknown = side;
        }
    }
    if (known_count == finding->sides.count)
        decide(ruling, STATUS_KNOWN, REASON_ACCEPTED, 0);
    else if (known_count > 0 && finding->is_collision &&
             is_in_old_code(judge, finding, ruling->sites[known]))
        decide(ruling, STATUS_KNOWN, REASON_RARE_SIDE, unknown);
    else if (is_known_site(judge, ruling->sites[unknown]))
        decide(ruling, STATUS_NEW, REASON_MORE_FUNCTIONS, unknown);
    else if (known_count == 0 && is_in_old_code(judge, finding, NULL))
        decide(ruling, STATUS_NEW, REASON_UNKNOWN_IN_OLD_CODE, unknown);
    else
        decide(ruling, STATUS_NEW,
               judge->gate->is_baseline_file ? REASON_NOT_IN_BASELINE_FILE : REASON_UNKNOWN_SITE,
               unknown);
}

static void judge_connection(const struct judge *judge, const struct finding *finding,
                             struct ruling *ruling) {
    if (!finding->is_collision || finding->sides.count < 2 ||
        ruling->verdict.method == MATCH_FUNCTION ||
        site_leader(ruling->sites[0]) == site_leader(ruling->sites[1]))
        return;
    if (is_in_old_code(judge, finding, ruling->sites[0]) &&
        is_in_old_code(judge, finding, ruling->sites[1]))
        decide(ruling, STATUS_KNOWN, REASON_RARE_CONNECTION, 0);
    else
        decide(ruling, STATUS_NEW, REASON_UNKNOWN_CONNECTION, 0);
}

static void judge_regression(const struct judge *judge, const struct finding *finding,
                             struct ruling *ruling) {
    const struct gate *gate = judge->gate;
    for (size_t side = 0; side < finding->sides.count; side++) {
        const struct site *site = ruling->sites[side];
        if (site && gate->has_fix &&
            state_can_regress(&site->state, gate->sees_baseline, gate->now) &&
            gate->has_fix(gate->context, site)) {
            ruling->has_regressed = true;
            ruling->regressed = side;
        }
    }
    if (ruling->has_regressed && ruling->verdict.status == STATUS_KNOWN)
        decide(ruling, STATUS_REGRESSED, REASON_REGRESSED, ruling->regressed);
}

// Says who made a known finding known.
static void judge_known_by(const struct judge *judge, const struct finding *finding,
                           struct ruling *ruling) {
    bool is_ignored = true;
    if (judge->gate->is_baseline_file)
        decide(ruling, STATUS_KNOWN, REASON_IN_BASELINE_FILE, 0);
    for (size_t side = 0; side < finding->sides.count; side++) {
        const struct state *state = &ruling->sites[side]->state;
        is_ignored &= state_is_ignored(state, judge->gate->now);
        if (!state_is_decided(state, judge->gate->now))
            decide(ruling, STATUS_KNOWN, REASON_ON_BASELINE, side);
    }
    if (is_ignored)
        decide(ruling, STATUS_IGNORED, REASON_IGNORED, 0);
}

static bool is_inside_ignored(const struct gate *gate, const struct finding *finding) {
    // With one stack lost, nothing says that the other access was in the library too. It is
    // taken to be, as such a report belongs to the race of the site that it has.
    const struct side *sides = finding->sides.items;
    for (size_t side = 0; side < finding->sides.count; side++) {
        if (!rules_ignoring(gate->rules, sides[0].inside, sides[side].inside, gate->now))
            return false;
    }
    return true;
}

static void judge_finding(const struct judge *judge, const struct finding *finding,
                          struct ruling *ruling) {
    ruling->sites = ARENA_NEW(judge->graph->arena, struct site *, finding->sides.count);
    if (finding->is_collision)
        choose_sites(judge, finding, ruling);
    else
        choose_set(judge, finding, ruling);
    for (size_t side = 0; side < finding->sides.count; side++) {
        enum match_method method =
            ruling->sites[side] ? match_of(judge, finding, side)->method : MATCH_NONE;
        if (method > ruling->verdict.method)
            ruling->verdict.method = method;
    }
    if (finding->excused_until > judge->gate->now) {
        decide(ruling, STATUS_IGNORED, REASON_IN_TEST, 0);
        return;
    }
    if (is_inside_ignored(judge->gate, finding)) {
        decide(ruling, STATUS_IGNORED, REASON_INSIDE_LIBRARY, 0);
        return;
    }
    judge_sites(judge, finding, ruling);
    if (ruling->verdict.reason == REASON_ACCEPTED)
        judge_connection(judge, finding, ruling);
    judge_regression(judge, finding, ruling);
    if (ruling->verdict.reason == REASON_ACCEPTED)
        judge_known_by(judge, finding, ruling);
}

static bool depends_on_showing(const struct pair *pair, int64_t now) {
    bool depends = !state_is_decided(&pair->state, now);
    VEC_EACH (site, &pair->sites)
        depends |= !state_is_decided(&(*site)->state, now) || state_has_fix(&(*site)->state);
    return depends;
}

static void end_showings(struct race_graph *graph, const struct gate *gate) {
    VEC_EACH (site, &graph->sites)
        (*site)->state.is_shown = false;
    VEC_EACH (each, &graph->pairs) {
        struct pair *pair = *each;
        if (pair->state.is_shown && depends_on_showing(pair, gate->now))
            pair->state.is_shown = gate->still_shows(gate->context, pair);
        VEC_EACH (site, &pair->sites)
            (*site)->state.is_shown |= pair->state.is_shown;
    }
}

struct ruling *gate_judge(struct race_graph *graph, struct code *code, const struct gate *gate,
                          const struct findings *findings, const struct match *matches) {
    struct judge judge = {.graph = graph, .code = code, .gate = gate, .matches = matches};
    for (size_t i = 0; i < findings->observed_sites.count; i++) {
        VEC_EACH (site, &matches[i].sites) {
            graph_load_members(graph, (*site)->race);
            const void *key[] = {&matches[i], *site};
            if (!findings->observed_sites.items[i]->is_collision)
                map_add(graph->arena, &judge.members, MAP_KEY(key));
        }
    }
    if (gate->still_shows)
        end_showings(graph, gate);
    // Being in one race proves no connection known: the run that first showed it merged them.
    VEC_EACH (pair, &graph->pairs) {
        for (size_t i = 1; i < (*pair)->sites.count && is_known(&judge, &(*pair)->state); i++)
            site_connect((*pair)->sites.items[0], (*pair)->sites.items[i]);
    }
    struct ruling *rulings = ARENA_NEW(graph->arena, struct ruling, findings->all.count);
    for (size_t i = 0; i < findings->all.count; i++)
        judge_finding(&judge, findings->all.items[i], &rulings[i]);
    return rulings;
}
