#include "server/races/absence.h"

#include <math.h>

static const double CHANCE_MAX = 0.001;

int64_t absence_misses_needed(int64_t hits, int64_t runs) {
    if (runs < hits)
        runs = hits;
    // Laplace's estimate: one hit in one run is not certainty.
    double rate = (double)(hits + 1) / (double)(runs + 2);
    // The margin keeps a chance of exactly one in a thousand from passing by rounding.
    return (int64_t)floor(log(CHANCE_MAX) / log(1 - rate) + 1e-9) + 1;
}
