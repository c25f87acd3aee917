#include "server/source/anchor_match.h"

#include "server/source/renaming.h"
#include "server/source/words.h"

enum {
    FIT_MIN_PERCENT = 66,
    TELLING_MIN_TOKENS = 4, // Fewer than this could stand anywhere by chance.
    CONTEXT_MIN = 10,
    CONTEXT_MIN_AMONG_COPIES = 24,
    WHOLE_FILE_MAX_TOKENS = 1000,
    REGION_MAX_TOKENS = 4000,
    CLUES = 6, // The rarest tokens of an anchor say where to look in a large file.
    CLUE_MAX_USES = 16,
    COPIES_MAX = 32,
    MATCH_MAX_LINES = 64,
    // The anchor's own function counts for more than its own module, and that for more than any
    // fit.
    HOME_SCORE = 1000,
    SCOPE_SCORE = 500,
};

struct search {
    const struct anchor *anchor;
    const struct source *source;
    bool is_other_file;
    bool has_own_definition; // The file has a definition of the anchor's name.
    struct pattern before, line, after;
    size_t copy_count; // How often the line's tokens stand in the file.
    uint32_t copies[COPIES_MAX];
    struct anchor_match best;
    int best_score;
};

bool anchor_match_has_line(const struct anchor_match *anchor_match, uint32_t line) {
    return line >= anchor_match->first_line && line - anchor_match->first_line < MATCH_MAX_LINES &&
           (anchor_match->lines >> (line - anchor_match->first_line) & 1);
}

// Fills the span and lines. A line that only lent the alignment a token or two is left out.
static void match_of_alignment(const struct search *search, const struct alignment *alignment,
                               struct anchor_match *anchor_match) {
    const struct token *tokens = search->source->tokens.items;
    uint32_t matched[MATCH_MAX_LINES] = {0};
    uint32_t most = 0;
    uint64_t telling = 0;
    for (size_t i = 0; i < search->line.count; i++) {
        uint32_t at = alignment->positions[i];
        if (at == ALIGN_ABSENT)
            continue;
        if (most == 0) {
            anchor_match->span.first = at;
            anchor_match->first_line = tokens[at].line;
        }
        uint32_t row = tokens[at].line - anchor_match->first_line;
        if (row >= MATCH_MAX_LINES)
            break;
        anchor_match->span.end = at + 1;
        telling |= (uint64_t)!token_is_layout(search->line.items[i].text) << row;
        if (++matched[row] > most)
            most = matched[row];
    }
    bool is_whole = anchor_match->span.end - anchor_match->span.first == search->line.count;
    for (uint32_t row = 0; row < MATCH_MAX_LINES; row++) {
        if (matched[row] == 0)
            continue;
        struct span line = anchor_line_span(search->source, anchor_match->first_line + row);
        if (matched[row] == most || 2 * matched[row] >= line.end - line.first ||
            (is_whole && (telling >> row & 1)))
            anchor_match->lines |= (uint64_t)1 << row;
    }
}

static size_t telling_tokens(const struct pattern *pattern) {
    size_t count = 0;
    for (size_t i = 0; i < pattern->count; i++)
        count += !token_is_layout(pattern->items[i].text);
    return count;
}

static bool has_context(const struct search *search, const struct anchor_match *anchor_match,
                        int wanted) {
    int possible = (int)(search->before.count + search->after.count);
    return anchor_match->context >= (wanted < possible ? wanted : possible);
}

static bool is_twin(const struct search *search, const struct anchor_match *anchor_match) {
    if (search->anchor->twins.len == 0 || search->is_other_file)
        return false;
    struct twin_mark mark = anchor_mark(search->source, anchor_match->span);
    size_t found = str_find(search->anchor->twins, str_from(mark.text));
    if (found == STR_NOWHERE)
        return false;
    bool is_own_text = found > 0 && search->anchor->twins.ptr[found - 1] == '=';
    return !is_own_text || !has_context(search, anchor_match, CONTEXT_MIN_AMONG_COPIES);
}

// Whether the line can be in a function of another name than the anchor's.
static bool may_have_left(const struct search *search, const struct anchor_match *anchor_match,
                          struct str name) {
    if (anchor_match->method == MATCH_SAME_LINE && !search->is_other_file &&
        telling_tokens(&search->line) >= TELLING_MIN_TOKENS)
        return true;
    bool was_neighbour =
        words_have_in(search->anchor->before, name) || words_have_in(search->anchor->after, name);
    return !search->has_own_definition && !was_neighbour &&
           has_context(search, anchor_match, CONTEXT_MIN);
}

static void consider(void *context, const struct alignment *alignment) {
    struct search *search = context;
    struct anchor_match anchor_match = {0};
    match_of_alignment(search, alignment, &anchor_match);
    if (anchor_match.lines == 0)
        return;
    const struct definition *around = source_definition_of(search->source, anchor_match.span.first);
    anchor_match.fit =
        renaming_fit(search->anchor, &search->line, search->source, alignment, around);
    if (anchor_match.fit < FIT_MIN_PERCENT)
        return;
    bool is_only_copy = search->copy_count == 1 && anchor_match.span.first == search->copies[0] &&
                        anchor_match.span.end - anchor_match.span.first == search->line.count;
    anchor_match.method = is_only_copy ? MATCH_SAME_LINE : MATCH_ALIGNED;
    anchor_match.context = align_before(&search->before, search->source, anchor_match.span) +
                           align_after(&search->after, search->source, anchor_match.span);
    struct str name = around ? around->name : STR("");
    bool is_home = str_equal(name, search->anchor->definition);
    if (is_twin(search, &anchor_match) || (!is_home && !may_have_left(search, &anchor_match, name)))
        return;
    // Little ties such a line to the anchor but what is around it.
    bool is_faint = search->is_other_file || name.len == 0 ||
                    telling_tokens(&search->line) < TELLING_MIN_TOKENS;
    if (is_faint && !(is_only_copy && is_home) && !has_context(search, &anchor_match, CONTEXT_MIN))
        return;
    bool is_in_scope = around && str_equal(around->scope, search->anchor->scope);
    int score = HOME_SCORE * is_home + SCOPE_SCORE * is_in_scope + 2 * anchor_match.fit +
                anchor_match.context;
    if (score > search->best_score) {
        search->best = anchor_match;
        search->best_score = score;
    }
}

static void find_copies(struct search *search) {
    const struct source *source = search->source;
    const struct pattern *line = &search->line;
    const struct word *rarest = NULL;
    size_t offset = 0;
    for (size_t i = 0; i < line->count; i++) {
        if (line->items[i].word == ALIGN_ABSENT)
            return;
        const struct word *word = &source->words.items[line->items[i].word];
        if (!rarest || word->uses < rarest->uses) {
            rarest = word;
            offset = i;
        }
    }
    for (uint32_t use = 0; rarest && use < rarest->uses && search->copy_count < COPIES_MAX; use++) {
        size_t at = source->positions[rarest->first + use];
        size_t same = 0;
        while (at >= offset && same < line->count && at - offset + same < source->tokens.count &&
               source->tokens.items[at - offset + same].word == line->items[same].word)
            same++;
        if (same == line->count)
            search->copies[search->copy_count++] = (uint32_t)(at - offset);
    }
}

static void consider_copies(struct search *search) {
    for (size_t copy = 0; copy < search->copy_count; copy++) {
        struct alignment alignment;
        for (uint32_t i = 0; i < search->line.count; i++)
            alignment.positions[i] = search->copies[copy] + i;
        consider(search, &alignment);
    }
}

static int compare_spans(const void *a, const void *b) {
    const struct span *left = a;
    const struct span *right = b;
    return (left->first > right->first) - (left->first < right->first);
}

struct regions {
    struct span items[CLUES * CLUE_MAX_USES + 1];
    size_t count;
};

static void add_clue(const struct search *search, const struct word *word,
                     struct regions *regions) {
    uint32_t reach = ANCHOR_CONTEXT_TOKENS + 2 * (uint32_t)search->line.count;
    for (uint32_t use = 0; use < word->uses; use++) {
        uint32_t at = search->source->positions[word->first + use];
        regions->items[regions->count++] = (struct span){at > reach ? at - reach : 0, at + reach};
    }
}

// Looks only around the anchor's rarest tokens, so that the cost does not grow with the file.
static void find_regions(const struct search *search, struct regions *regions) {
    const struct pattern *patterns[] = {&search->line, &search->before, &search->after};
    size_t clues = 0;
    for (uint32_t uses = 1; uses <= CLUE_MAX_USES; uses++) {
        for (size_t p = 0; p < COUNT(patterns); p++) {
            for (size_t i = 0; i < patterns[p]->count && clues < CLUES; i++) {
                uint32_t word = patterns[p]->items[i].word;
                if (word != ALIGN_ABSENT && search->source->words.items[word].uses == uses) {
                    add_clue(search, &search->source->words.items[word], regions);
                    clues++;
                }
            }
        }
    }
}

static void consider_regions(struct search *search, const struct definition *home) {
    uint32_t token_count = (uint32_t)search->source->tokens.count;
    struct regions regions = {.count = 0};
    if (token_count <= WHOLE_FILE_MAX_TOKENS)
        regions.items[regions.count++] = (struct span){0, token_count};
    else
        find_regions(search, &regions);
    if (home && home->end_token - home->first_token <= REGION_MAX_TOKENS)
        regions.items[regions.count++] = (struct span){home->first_token, home->end_token};
    array_sort(regions.items, regions.count, sizeof(regions.items[0]), compare_spans);
    for (size_t i = 0; i < regions.count;) {
        struct span region = regions.items[i++];
        for (; i < regions.count && regions.items[i].first <= region.end; i++) {
            if (regions.items[i].end > region.end)
                region.end = regions.items[i].end;
        }
        if (region.end > token_count)
            region.end = token_count;
        align_in_region(&search->line, search->source, region, consider, search);
    }
}

struct anchor_match anchor_find(const struct anchor *anchor, const struct source *source,
                                bool is_other_file) {
    struct search search = {.anchor = anchor, .source = source, .is_other_file = is_other_file};
    pattern_read(&search.line, source, anchor->tokens);
    if (search.line.count == 0 || source->tokens.count == 0)
        return search.best;
    pattern_read(&search.before, source, anchor->before);
    pattern_read(&search.after, source, anchor->after);
    size_t namesakes = 0;
    const struct definition *home = source_definition_named(source, anchor->definition, &namesakes);
    search.has_own_definition = namesakes > 0;
    find_copies(&search);
    consider_copies(&search);
    bool is_settled = search.best.method == MATCH_SAME_LINE &&
                      search.best_score >= HOME_SCORE + (namesakes > 1 ? SCOPE_SCORE : 0);
    if (!is_settled)
        consider_regions(&search, home);
    return search.best;
}
