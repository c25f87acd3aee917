// Any bytes as two versions of a source file, parted by a NUL, in both languages. An anchor must
// be found on its own line in its own version, and within the file in the other.
#include "server/source/anchor_match.h"
#include "server/source/parse.h"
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

static void check(struct str path, struct str before, struct str after) {
    SCOPED(arena_release) struct arena arena = {0};
    struct source *old = source_parse(&arena, path, before);
    const struct source *now = source_parse(&arena, path, after);
    check_definitions(old);
    check_definitions(now);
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
