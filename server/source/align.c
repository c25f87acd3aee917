#include "server/source/align.h"

#include "server/source/lexer.h"

#include <stdlib.h>

enum { EQUAL = 3, RENAMED = 1, CHANGED = -2, INSERTED = -1, DELETED = -2 };
enum { CONTEXT_EQUAL = 2, CONTEXT_RENAMED = 1, CONTEXT_OTHER = -1, CONTEXT_REACH_TOKENS = 45 };

void pattern_read(struct pattern *pattern, const struct source *source, struct str tokens) {
    pattern->count = 0;
    for (struct str text; pattern->count < ANCHOR_MAX_TOKENS && str_next(&tokens, ' ', &text);) {
        const struct word *word = source_word(source, text);
        pattern->items[pattern->count++] = (struct sought){
            .text = text,
            .word = word ? (uint32_t)(word - source->words.items) : ALIGN_ABSENT,
            .is_name = word ? word->is_name : lexer_is_name(source->is_ocaml, text),
        };
    }
}

static int compare(const struct sought *sought, const struct source *source, size_t position,
                   const int scores[3]) {
    uint32_t word = source->tokens.items[position].word;
    if (word == sought->word)
        return scores[0];
    return sought->is_name && source->words.items[word].is_name ? scores[1] : scores[2];
}

static int max(int a, int b) {
    return a > b ? a : b;
}

// Cell (column, row) is the best score of the first `row` tokens ending before that column.
struct table {
    const struct pattern *pattern;
    const struct source *source;
    uint32_t first;
    int16_t *cells;
};

static int16_t *cell(const struct table *table, size_t column, size_t row) {
    return &table->cells[column * (table->pattern->count + 1) + row];
}

static int paired(const struct table *table, size_t column, size_t row) {
    static const int scores[] = {EQUAL, RENAMED, CHANGED};
    return *cell(table, column - 1, row - 1) + compare(&table->pattern->items[row - 1],
                                                       table->source, table->first + column - 1,
                                                       scores);
}

static void fill(const struct table *table, size_t width) {
    for (size_t row = 0; row <= table->pattern->count; row++)
        *cell(table, 0, row) = (int16_t)(DELETED * (int)row);
    for (size_t column = 1; column <= width; column++) {
        *cell(table, column, 0) = 0;
        for (size_t row = 1; row <= table->pattern->count; row++) {
            int gap = max(*cell(table, column - 1, row) + INSERTED,
                          *cell(table, column, row - 1) + DELETED);
            *cell(table, column, row) = (int16_t)max(gap, paired(table, column, row));
        }
    }
}

static void trace(const struct table *table, size_t column, struct alignment *alignment) {
    for (size_t row = table->pattern->count; row > 0;) {
        int score = *cell(table, column, row);
        if (column > 0 && score == paired(table, column, row))
            alignment->positions[--row] = table->first + (uint32_t)--column;
        else if (column > 0 && score == *cell(table, column - 1, row) + INSERTED)
            column--;
        else
            alignment->positions[--row] = ALIGN_ABSENT;
    }
}

void align_in_region(const struct pattern *pattern, const struct source *source, struct span region,
                     void (*visit)(void *context, const struct alignment *alignment),
                     void *context) {
    size_t width = region.end - region.first;
    size_t rows = pattern->count;
    struct table table = {pattern, source, region.first,
                          allocated(calloc((width + 1) * (rows + 1), sizeof(int16_t)))};
    fill(&table, width);
    const struct token *tokens = source->tokens.items + region.first;
    size_t best = 0;
    for (size_t column = 1; column <= width; column++) {
        int score = *cell(&table, column, rows);
        // An alignment that ends in a gap is an earlier one again.
        bool ends_here = score > *cell(&table, column - 1, rows) + INSERTED;
        if (ends_here && score >= (int)rows && (best == 0 || score > *cell(&table, best, rows)))
            best = column;
        if (best > 0 && (column == width || tokens[column].line != tokens[column - 1].line)) {
            struct alignment alignment;
            trace(&table, best, &alignment);
            visit(context, &alignment);
            best = 0;
        }
    }
    free(table.cells);
}

// The best score of any start of the pattern against the `reach` tokens from `start`.
static int extend(const struct pattern *pattern, const struct source *source, size_t start,
                  size_t reach, bool is_backwards) {
    static const int scores[] = {CONTEXT_EQUAL, CONTEXT_RENAMED, CONTEXT_OTHER};
    if (reach > CONTEXT_REACH_TOKENS)
        reach = CONTEXT_REACH_TOKENS;
    int row[CONTEXT_REACH_TOKENS + 1];
    for (size_t column = 0; column <= reach; column++)
        row[column] = CONTEXT_OTHER * (int)column;
    int best = 0;
    for (size_t i = 0; i < pattern->count; i++) {
        const struct sought *sought = &pattern->items[is_backwards ? pattern->count - 1 - i : i];
        int diagonal = row[0];
        row[0] += CONTEXT_OTHER;
        for (size_t column = 1; column <= reach; column++) {
            size_t position = is_backwards ? start - column : start + column - 1;
            int score = max(diagonal + compare(sought, source, position, scores),
                            max(row[column], row[column - 1]) + CONTEXT_OTHER);
            diagonal = row[column];
            row[column] = score;
            best = max(best, score);
        }
    }
    return best;
}

int align_before(const struct pattern *pattern, const struct source *source, struct span span) {
    return extend(pattern, source, span.first, span.first, true);
}

int align_after(const struct pattern *pattern, const struct source *source, struct span span) {
    return extend(pattern, source, span.end, source->tokens.count - span.end, false);
}
