#include "server/source/access_match.h"

#include "server/source/access_marks.h"
#include "server/source/access_scan.h"
#include "server/source/align.h"
#include "server/source/data_match.h"
#include "server/source/names.h"
#include "server/source/ocaml_accesses.h"
#include "server/source/renaming.h"
#include "server/source/spelling.h"
#include "server/source/words.h"

enum {
    FIT_MIN_PERCENT = 66,
    CONTEXT_MIN = 10,
    CONTEXT_MIN_AMONG_COPIES = 24,
    TELLING_MIN_TOKENS = 4,
    // What counts for more than any fit and context, the weightiest first.
    PINNED_SCORE = 8000,
    HOME_SCORE = 4000,
    SAME_DATA_SCORE = 2000,
    NO_TWIN_SCORE = 500,
    ORDER_AMONG_COPIES_SCORE = 400,
    SAME_FORM_SCORE = 300,
    ORDER_SCORE = 20,
};

struct search {
    const struct anchor *anchor;
    const struct source *source;
    struct access_search given;
    struct str key;
    char class;
    struct pattern before, tokens, after;
    uint64_t old_place, old_count; // Among its function's accesses to the data, from 1.
    const struct definition *home; // The first of the anchor's name and scope.
    size_t count;                  // Of its accesses to the data now.
};

struct candidate {
    const struct access *access;
    const struct definition *function;
    enum data_match data;
    bool is_passed;
    int fit, context;
};

static bool is_marked(const struct search *search, struct access_mark mark) {
    return words_have_in(search->anchor->twins, str_from(mark.text));
}

static bool is_home(const struct search *search, const struct definition *function) {
    return definition_is(function, search->anchor->scope, search->anchor->definition);
}

static bool is_same_token(const struct source *source, const struct sought *sought, uint32_t at,
                          bool is_renamed) {
    return source->tokens.items[at].word == sought->word ||
           (sought->is_name && source_is_name(source, at) &&
            (is_renamed || sought->word == ALIGN_ABSENT));
}

// The share of tokens that the two expressions have in common, in percent. Only the same ones give
// 100.
static int fit_of(const struct search *search, struct span span, bool is_renamed) {
    const struct pattern *old = &search->tokens;
    int row[ANCHOR_MAX_TOKENS + 1] = {0};
    size_t old_count = 0;
    size_t count = 0;
    bool is_equal = true;
    for (uint32_t at = span.first; at < span.end && at - span.first < ANCHOR_MAX_TOKENS; at++) {
        is_equal &= at - span.first < old->count &&
                    search->source->tokens.items[at].word == old->items[at - span.first].word;
        if (token_is_layout(source_text(search->source, at)))
            continue;
        count++;
        for (size_t i = 0, diagonal = 0; i < old->count; i++) {
            int above = row[i + 1];
            row[i + 1] = is_same_token(search->source, &old->items[i], at, is_renamed)
                             ? (int)diagonal + 1
                             : (above > row[i] ? above : row[i]);
            diagonal = (size_t)above;
        }
    }
    for (size_t i = 0; i < old->count; i++)
        old_count += !token_is_layout(old->items[i].text);
    if (is_equal && (span.end - span.first == old->count || old->count == ANCHOR_MAX_TOKENS))
        return 100;
    return 2 * 99 * row[old->count] / (int)(old_count + count + (count == 0));
}

static bool has_context(const struct search *search, const struct candidate *candidate,
                        int wanted) {
    int possible = (int)(search->before.count + search->after.count);
    return candidate->context >= (wanted < possible ? wanted : possible);
}

static bool has_same_form(const struct search *search, const struct candidate *candidate) {
    return access_writes(search->source, candidate->access) ==
           words_have_in(search->anchor->twins, STR("w"));
}

// 0 if it is not the anchor's access. `place` counts its function's accesses to the data, from 1.
static int rate_sibling(const struct search *search, const struct candidate *candidate,
                        size_t place) {
    bool is_twin = is_marked(search, expression_mark(search->source, candidate->access));
    bool is_in_order = search->count == search->old_count && place == search->old_place;
    bool is_copy = is_twin && candidate->fit == 100;
    // With fewer than there were, the anchor's may be the one that is gone.
    if (is_twin && search->count < search->old_count &&
        !(is_copy && has_context(search, candidate, CONTEXT_MIN_AMONG_COPIES)))
        return 0;
    return HOME_SCORE + SAME_DATA_SCORE + SAME_FORM_SCORE * has_same_form(search, candidate) +
           (is_twin && !is_copy ? 0 : NO_TWIN_SCORE) +
           is_in_order * (is_copy ? ORDER_AMONG_COPIES_SCORE : ORDER_SCORE);
}

static bool is_called_from_home(const struct search *search, const struct definition *function) {
    return search->home && function->name.len > 0 &&
           source_mentions(search->source, search->home, function->name);
}

// The anchor's function passes its data to the helper, for the parameter that the access touches.
static bool is_passed_from_home(const struct search *search, const struct candidate *candidate) {
    const struct source *source = search->source;
    const struct access *access = candidate->access;
    if (!source->is_ocaml || search->given.is_other_file || !search->home ||
        !str_equal(access->key, source_text(source, access->root)))
        return false;
    SCOPED(arena_release) struct arena scratch = {0};
    struct access_range calls = accesses_in(
        source->accesses, (struct span){search->home->first_token, search->home->end_token});
    for (const struct access *call = calls.items; call && call < calls.items + calls.count;
         call++) {
        if (call->form == ACCESS_CALL && source_is(source, call->sign, "iter iteri map mapi") &&
            str_equal(source_text(source, call->sign + 1), candidate->function->name) &&
            str_equal(call->key, search->key) && name_is_local(source, access->root))
            return true;
        if (call->form != ACCESS_CALL ||
            !str_equal(source_text(source, call->sign), candidate->function->name))
            continue;
        struct span passed = ocaml_passed_path(source, call, candidate->function, access->key);
        if (str_equal(access_key_of(&scratch, source, passed), search->key))
            return true;
    }
    return false;
}

// In a function of another name: the anchor's was renamed, or the access went into a helper.
static bool may_have_left(const struct search *search, const struct candidate *candidate) {
    const struct anchor *anchor = search->anchor;
    struct str name = candidate->function->name;
    bool fits = candidate->fit >= FIT_MIN_PERCENT;
    bool is_in_context = has_context(search, candidate, CONTEXT_MIN);
    if (is_marked(search, function_mark(candidate->function)))
        return false;
    if (search->home)
        return is_called_from_home(search, candidate->function)
                   ? candidate->is_passed ||
                         str_equal(key_last(candidate->access->key), key_last(search->key))
                   : candidate->data == DATA_SAME && candidate->fit == 100 &&
                         search->tokens.count >= TELLING_MIN_TOKENS;
    if (candidate->data == DATA_SAME)
        return fits || is_in_context || str_equal(name, anchor->definition);
    bool was_neighbour =
        !str_equal(name, anchor->definition) &&
        (words_have_in(anchor->before, name) || words_have_in(anchor->after, name));
    return fits && is_in_context && !was_neighbour;
}

static int rate(const struct search *search, const struct candidate *candidate, size_t place) {
    bool is_same = candidate->data == DATA_SAME;
    bool is_at_home = is_home(search, candidate->function);
    if (search->given.is_other_file) {
        bool is_named_so = str_equal(candidate->function->name, search->anchor->definition);
        bool is_alike =
            (is_same && is_named_so && candidate->function->name.len > 0) ||
            (candidate->fit >= FIT_MIN_PERCENT && has_context(search, candidate, CONTEXT_MIN));
        return is_alike * (1 + HOME_SCORE * is_named_so + NO_TWIN_SCORE * is_at_home +
                           SAME_DATA_SCORE * is_same);
    }
    // Of a read and a write, the one that is left does not stand for the other.
    if (search->old_count > 1 && search->count < search->old_count &&
        !has_same_form(search, candidate))
        return 0;
    if (is_at_home && is_same)
        return rate_sibling(search, candidate, place);
    if (!is_at_home)
        return may_have_left(search, candidate) * (1 + SAME_DATA_SCORE * is_same);
    bool has_same_name = str_equal(key_last(candidate->access->key), key_last(search->key));
    // `incr n` and `n := !n + 1` have few tokens in common.
    bool is_same_update = words_have_in(search->anchor->twins, STR("r")) &&
                          access_reads_too(search->source, candidate->access) &&
                          source_is(search->source, candidate->access->sign, "incr decr") !=
                              words_start("incr decr", search->anchor->tokens) &&
                          has_context(search, candidate, CONTEXT_MIN);
    return !is_marked(search, data_mark(candidate->access)) &&
                   (has_same_name || is_same_update || candidate->fit >= FIT_MIN_PERCENT)
               ? HOME_SCORE
               : 0;
}

static bool is_of_class(const struct search *search, const struct access *access) {
    return access_is_whole(access) && (char)access->class == search->class;
}

static bool is_sibling(const struct search *search, const struct access *access) {
    return is_of_class(search, access) && str_equal(access->key, search->key) &&
           is_home(search, source_definition_of(search->source, access->expression.first));
}

static bool is_pinned(const struct search *search, const struct access *access) {
    const struct source *source = search->source;
    return source->tokens.items[access->expression.first].line == search->given.line &&
           str_equal(access->key, search->key) &&
           span_extent(source, access->expression).column == search->given.column;
}

// Only where its function has lost the data are other names and other functions looked at.
static struct candidate find_best(const struct search *search, bool is_anywhere) {
    const struct source *source = search->source;
    struct candidate best = {0};
    int best_score = 0;
    size_t place = 0;
    VEC_EACH (access, &source->accesses->all) {
        bool is_own = is_sibling(search, access);
        place += is_own;
        if (is_anywhere ? !is_of_class(search, access) : !is_own)
            continue;
        struct candidate candidate = {
            access, source_definition_of(source, access->expression.first),
            .data = data_compare(search->anchor, search->key, source, access)};
        candidate.is_passed = is_anywhere && !is_home(search, candidate.function) &&
                              is_passed_from_home(search, &candidate);
        if (candidate.is_passed && candidate.data < DATA_RENAMED)
            candidate.data = DATA_RENAMED;
        if (candidate.data == DATA_OTHER)
            continue;
        candidate.fit = fit_of(search, access->expression, candidate.data != DATA_SAME);
        candidate.context = align_before(&search->before, source, access->expression) +
                            align_after(&search->after, source, access->expression);
        int score = is_pinned(search, access) ? PINNED_SCORE : rate(search, &candidate, place);
        if (score > 0 && (score += 2 * candidate.fit + candidate.context) > best_score) {
            best = candidate;
            best_score = score;
        }
    }
    return best;
}

// The nearest read before the write that was not there when the anchor was made.
static const struct access *find_split_read(const struct search *search,
                                            const struct candidate *found) {
    const struct access *write = found->access;
    if (!words_have_in(search->anchor->twins, STR("r")) || write->form == ACCESS_READ ||
        access_reads_too(search->source, write))
        return NULL;
    struct access_range before =
        accesses_in(search->source->accesses,
                    (struct span){found->function->first_token, write->expression.first});
    for (size_t i = before.count; i-- > 0;) {
        const struct access *read = &before.items[i];
        if (is_of_class(search, read) && read->form != ACCESS_WRITE &&
            str_equal(read->key, write->key) &&
            (search->count > search->old_count || !is_home(search, found->function)))
            return read;
    }
    return NULL;
}

static void search_prepare(struct search *search) {
    const struct anchor *anchor = search->anchor;
    const struct source *source = search->source;
    search->class = anchor->data.ptr[0];
    search->key = str_slice(anchor->data, STR("m:").len, anchor->data.len);
    pattern_read(&search->before, source, anchor->before);
    pattern_read(&search->tokens, source, anchor->tokens);
    pattern_read(&search->after, source, anchor->after);
    struct str order = str_slice(anchor->twins, 0, str_find(anchor->twins, STR(" ")));
    struct str place = {0};
    if (!str_next(&order, '/', &place) || !str_to_u64(place, 10, &search->old_place) ||
        !str_to_u64(order, 10, &search->old_count))
        search->old_place = search->old_count = 1;
    VEC_EACH (definition, &source->definitions) {
        if (!search->home && is_home(search, definition))
            search->home = definition;
    }
    VEC_EACH (access, &source->accesses->all)
        search->count += is_sibling(search, access);
}

struct anchor_match access_find(struct arena *arena, const struct anchor *anchor,
                                struct source *source, struct access_search given) {
    accesses_of(arena, source);
    struct search search = {.anchor = anchor, .source = source, .given = given};
    search_prepare(&search);
    struct candidate found = find_best(&search, false);
    if (!found.access)
        found = find_best(&search, true);
    if (!found.access)
        return (struct anchor_match){0};
    struct span span = found.access->expression;
    return (struct anchor_match){
        .method = found.fit == 100 && search.count <= 1 ? MATCH_SAME_LINE : MATCH_ALIGNED,
        .span = span,
        .first_line = source->tokens.items[span.first].line,
        .lines = 1,
        .fit = found.fit,
        .context = found.context,
        .access = found.access,
        .split_read = find_split_read(&search, &found),
        .has_foreign_name = found.data == DATA_RENAMED_ELSEWHERE,
    };
}
