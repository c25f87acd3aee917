// Any bytes as two versions of a source file, parted by a NUL, in both languages. An anchor must
// be found on its own line in its own version, and within the file in the other.
#include "server/source/access_anchor.h"
#include "server/source/access_marks.h"
#include "server/source/access_match.h"
#include "server/source/access_scan.h"
#include "server/source/parse.h"
#include "server/source/spelling.h"
#include "tests/fuzz/fuzz.h"

enum { ANCHORS_MAX = 8 };

static void check_definitions(const struct source *source) {
    uint32_t end = 0;
    VEC_EACH (definition, &source->definitions) {
        REQUIRE(definition->first_token >= end && definition->end_token > definition->first_token);
        end = definition->end_token;
    }
    REQUIRE(end <= source->tokens.count);
    VEC_EACH (word, &source->words)
        REQUIRE(word->text.len > 0 && !str_contains(word->text, STR(" ")));
}

static void check_accesses(struct arena *arena, struct source *old, struct source *now) {
    const access_vec *all = &accesses_of(arena, old)->all;
    VEC_EACH (access, all)
        REQUIRE(access->expression.first < access->expression.end &&
                access->expression.end <= old->tokens.count &&
                access->data.end <= old->tokens.count);
    for (size_t i = 0; i < all->count; i += all->count / ANCHORS_MAX + 1) {
        const struct access *access = &all->items[i];
        if (!access_is_whole(access))
            continue;
        struct anchor anchor = access_anchor_make(arena, old, access, NULL);
        struct extent extent = span_extent(old, access->expression);
        struct access_search at_home = {.line = extent.line, .column = extent.column};
        const struct access *home = access_find(arena, &anchor, old, at_home).access;
        REQUIRE(home && str_equal(home->key, access->key));
        const struct access *found =
            access_find(arena, &anchor, now, (struct access_search){.is_other_file = i % 2}).access;
        REQUIRE(!found || span_spelling(arena, now, found->expression).len > 0);
    }
}

static void check(struct str path, struct str before, struct str after) {
    SCOPED(arena_release) struct arena arena = {0};
    struct source *old = source_parse(&arena, path, before);
    struct source *now = source_parse(&arena, path, after);
    check_definitions(old);
    check_definitions(now);
    check_accesses(&arena, old, now);
    for (size_t at = 0; at < old->tokens.count; at += old->tokens.count / ANCHORS_MAX + 1) {
        uint32_t line = old->tokens.items[at].line;
        struct span span = anchor_line_span(old, line);
        REQUIRE(span.first <= at && span.end > span.first);
        struct anchor anchor = anchor_make(&arena, old, span);
        struct anchor_match home = anchor_find(&anchor, old, false);
        REQUIRE(home.method != MATCH_SAME_LINE || anchor_match_has_line(&home, line));
        struct anchor_match anchor_match = anchor_find(&anchor, now, at % 2);
        REQUIRE(anchor_match.method == MATCH_NONE ||
                (anchor_match.lines != 0 && anchor_match.span.first < anchor_match.span.end &&
                 anchor_match.span.end <= now->tokens.count));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct str after = {(const char *)data, size};
    struct str before = {0};
    str_next(&after, '\0', &before);
    check(STR("a.ml"), before, after);
    check(STR("a.cpp"), before, after);
    return 0;
}
