#include "server/races/absence.h"

#include <math.h>

static const double CHANCE_MAX = 0.001;
// A suite that has not run for this long no longer holds a fix back.
enum { RETIRED_AFTER_S = 30 * 24 * 60 * 60 };

int64_t absence_misses_needed(int64_t hits, int64_t runs) {
    if (runs < hits)
        runs = hits;
    // Laplace's estimate: one hit in one run is not certainty.
    double rate = (double)(hits + 1) / (double)(runs + 2);
    // The margin keeps a chance of exactly one in a thousand from passing by rounding.
    return (int64_t)floor(log(CHANCE_MAX) / log(1 - rate) + 1e-9) + 1;
}

void absence_note_change(struct absence *absence, struct str commit, enum change_weight weight) {
    if (!absence->is_counted) {
        // The rate is the one from before the change: later misses must not lower it.
        absence->misses_needed = absence_misses_needed(absence->hits, absence->rounds);
        absence->misses = 0;
    } else if (absence->weight == CHANGE_OF_SITE && weight != CHANGE_OF_SITE) {
        absence->misses = 0; // The site is back.
    } else if (weight < absence->weight || absence->weight == CHANGE_OF_SITE) {
        return;
    }
    // Of two alike the later is taken, as a fix that is dated early blames code that never had it.
    absence->is_counted = true;
    absence->commit = commit;
    absence->weight = weight;
}

bool absence_add_misses(struct absence *absence, int64_t rounds, bool are_provoked) {
    if (!are_provoked && absence->provoked_hits > 0) {
        int64_t hits = absence->hits - absence->provoked_hits;
        if (hits <= 0)
            return false;
        // Over all the rounds before the change, which can only understate the rate. These rounds
        // are among `absence->rounds` already.
        int64_t needed = absence_misses_needed(hits, absence->rounds - absence->misses - rounds);
        if (needed > absence->misses_needed)
            absence->misses_needed = needed;
    }
    absence->misses += rounds;
    return true;
}

bool absences_prove_fix(const absence_vec *absences, int64_t now) {
    VEC_EACH (absence, absences) {
        bool is_retired = absence->last_run_at <= now - RETIRED_AFTER_S;
        if (!is_retired && (!absence->is_counted || absence->misses < absence->misses_needed))
            return false;
    }
    return true;
}
