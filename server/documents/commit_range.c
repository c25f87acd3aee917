// A race that a commit has is also in the later ones, up to the first that showed it. So the rounds
// that missed it on the way there all count against that commit having it.
#include "server/documents/commit_range.h"

#include "server/browse/commit_runs.h"
#include "server/browse/races.h"
#include "server/store/ancestry.h"

#include <math.h>

enum { WALK_MAX_COMMITS = 500, RATES_MAX = 100 };

// As for `racebook verify`.
static const double DOUBT_ALLOWED = 0.05;

struct step {
    struct str commit;
    double doubt; // The chance that the race would have hidden in the later commits on the way.
};

struct search {
    struct view *view;
    struct arena *arena;
    int64_t race, first_run;
    shown_rate_vec rates;
    struct map visited;
    VEC(struct step) queue;
    int64_t showed, lacked; // Rows of runs.
};

// 0 for a suite that has never shown the race.
static double rate_in(const struct search *search, struct str suite) {
    int64_t hits = 0, rounds = 0;
    VEC_EACH (rate, &search->rates) {
        if (str_equal(rate->suite, suite)) {
            hits += rate->hits;
            rounds += rate->rounds > rate->hits ? rate->rounds : rate->hits;
        }
    }
    return hits > 0 ? (double)(hits + 1) / (double)(rounds + 2) : 0;
}

static void add_parents(struct search *search, struct step step) {
    struct view *view = search->view;
    str_vec parents = ancestry_parents(view->db, search->arena, view->project.id, step.commit);
    VEC_EACH (parent, &parents)
        if (parent->len > 0 && map_add(search->arena, &search->visited, *parent))
            VEC_PUSH(search->arena, &search->queue, (struct step){*parent, step.doubt});
}

// Returns the position in the queue at which to go on.
static size_t visit(struct search *search, size_t at) {
    struct view *view = search->view;
    struct step step = search->queue.items[at];
    commit_run_vec runs =
        browse_commit_runs(view->db, search->arena, view->project.id, step.commit, search->race);
    int64_t missed = 0;
    VEC_EACH (run, &runs) {
        if (run->has_shown && run->id < search->first_run)
            return at + 1; // It is from before the fix.
        if (run->has_shown) {
            size_t next = search->queue.count;
            search->showed = run->id;
            add_parents(search, (struct step){step.commit, 1});
            return next;
        }
        double rate = run->could_show ? rate_in(search, run->suite) : 0;
        step.doubt *= pow(1 - rate, (double)run->rounds);
        missed = rate > 0 ? run->id : missed;
    }
    if (step.doubt <= DOUBT_ALLOWED)
        search->lacked = missed;
    add_parents(search, step);
    return at + 1;
}

static int64_t last_regression(struct view *view, struct arena *arena, int64_t race) {
    shown_decision_vec history = browse_history(view->db, arena, race);
    int64_t run = 0;
    VEC_EACH (decision, &history)
        run = decision->run > run ? decision->run : run;
    return run;
}

static json_t *end_document(struct view *view, int64_t row) {
    const struct viewed_run *run = view_run(view, row);
    return row == 0 ? json_null()
                    : JSON_OBJECT_OF({"run", json_text(run->name)},
                                     {"commit", json_text(run->row.commit)},
                                     {"commit_url", forge_commit_url(&run->forge)},
                                     {"branch", json_text_or_null(run->row.branch)},
                                     {"at", json_text(run->created_at)});
}

json_t *commit_range_document(struct view *view, struct arena *arena, int64_t race) {
    struct search search = {.view = view,
                            .arena = arena,
                            .race = race,
                            .first_run = last_regression(view, arena, race),
                            .rates = browse_rates(view->db, arena, race, RATES_MAX)};
    search.showed = browse_first_showing(view->db, race, search.first_run);
    if (search.showed == 0)
        return json_null();
    add_parents(&search, (struct step){view_run(view, search.showed)->row.commit, 1});
    for (size_t at = 0; at < search.queue.count && at < WALK_MAX_COMMITS && !search.lacked;)
        at = visit(&search, at);
    return JSON_OBJECT_OF({"showed", end_document(view, search.showed)},
                          {"lacked", end_document(view, search.lacked)});
}
