#include "server/symbols/ranges.h"

// Ranges seldom nest, so the search steps back over only a few that end too early.
enum { MAX_STEPS_BACK = 16 };

static int compare_ranges(const void *left, const void *right) {
    const struct range *a = left;
    const struct range *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

void ranges_sort(range_vec *ranges) {
    VEC_SORT(ranges, compare_ranges);
}

const struct range *ranges_find(const range_vec *ranges, uint64_t address) {
    size_t low = 0;
    size_t high = ranges->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (ranges->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    for (size_t steps = 1; steps <= low && steps <= MAX_STEPS_BACK; steps++)
        if (address < ranges->items[low - steps].end)
            return &ranges->items[low - steps];
    return NULL;
}
