#include "server/documents/symbol_index.h"

#include "server/documents/suppression_pattern.h"

static int compare_symbols(const void *a, const void *b) {
    return str_compare(((const struct indexed_symbol *)a)->symbol,
                       ((const struct indexed_symbol *)b)->symbol);
}

static int compare_numbers(const void *a, const void *b) {
    size_t left = *(const size_t *)a, right = *(const size_t *)b;
    return (left > right) - (left < right);
}

void symbol_index_sort(symbol_index *index) {
    VEC_SORT(index, compare_symbols);
}

static size_t first_not_below(const symbol_index *index, struct str text) {
    size_t low = 0;
    for (size_t high = index->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (str_compare(index->items[middle].symbol, text) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

report_numbers symbol_index_find(struct arena *arena, const symbol_index *index,
                                 const str_vec *patterns, bool is_top_only) {
    report_numbers found = {0};
    VEC_EACH (pattern, patterns) {
        struct str start = suppression_start(*pattern);
        for (size_t i = first_not_below(index, start);
             i < index->count && str_starts(index->items[i].symbol, start); i++) {
            const struct indexed_symbol *entry = &index->items[i];
            if ((entry->is_top || !is_top_only) && suppression_matches(*pattern, entry->symbol))
                VEC_PUSH(arena, &found, entry->report);
        }
    }
    VEC_SORT(&found, compare_numbers);
    size_t kept = 0;
    VEC_EACH (report, &found) {
        if (kept == 0 || found.items[kept - 1] != *report)
            found.items[kept++] = *report;
    }
    found.count = kept;
    return found;
}
