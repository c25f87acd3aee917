#include "server/source/access.h"

static size_t count_before(const access_vec *all, uint32_t position) {
    size_t low = 0;
    for (size_t high = all->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (all->items[middle].expression.first < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct access_range accesses_in(const struct accesses *accesses, struct span span) {
    size_t first = count_before(&accesses->all, span.first);
    size_t end = count_before(&accesses->all, span.end);
    return end > first ? (struct access_range){accesses->all.items + first, end - first}
                       : (struct access_range){0};
}

bool span_holds(struct span span, uint32_t position) {
    return span.first <= position && position < span.end;
}

bool access_is_through_alias(const struct access *access) {
    return !span_holds(access->data, access->root);
}

struct str key_last(struct str key) {
    return str_after_last(key, '.');
}
