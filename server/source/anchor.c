#include "server/source/anchor.h"

#include "common/buffer.h"
#include "common/digest.h"
#include "server/source/words.h"

#include <string.h>

enum { TWINS_MAX = 12, TWIN_SEARCH_STEPS = 32 };

typedef VEC(uint32_t) position_vec;

struct span anchor_line_span(const struct source *source, uint32_t line) {
    struct span span = {source_line_start(source, line), 0};
    for (span.end = span.first; span.end < source->tokens.count; span.end++) {
        if (source->tokens.items[span.end].line != line ||
            span.end - span.first == ANCHOR_MAX_TOKENS)
            break;
    }
    return span;
}

static void add_tokens(struct buffer *out, const struct source *source, struct span span) {
    for (uint32_t at = span.first; at < span.end; at++) {
        if (at > span.first)
            buffer_add_char(out, ' ');
        buffer_add(out, source_text(source, at));
    }
}

static struct str join(struct arena *arena, const struct source *source, struct span span) {
    SCOPED(buffer_release) struct buffer text = {0};
    add_tokens(&text, source, span);
    return arena_copy(arena, buffer_str(&text));
}

struct twin_mark anchor_mark(const struct source *source, struct span span) {
    SCOPED(buffer_release) struct buffer text = {0};
    const struct definition *definition = source_definition_of(source, span.first);
    if (definition)
        buffer_format(&text, "%.*s %.*s ", STR_ARG(definition->scope), STR_ARG(definition->name));
    add_tokens(&text, source, span);
    struct twin_mark mark = {0};
    memcpy(mark.text, digest_of(buffer_str(&text)).hex, sizeof(mark.text) - 1);
    return mark;
}

// The words of the span with all names made alike, as a key in `scratch`.
static struct str shape_of(const struct source *source, struct span span,
                           uint32_t scratch[ANCHOR_MAX_TOKENS]) {
    size_t count = 0;
    for (uint32_t at = span.first; at < span.end && count < ANCHOR_MAX_TOKENS; at++) {
        uint32_t word = source->tokens.items[at].word;
        scratch[count++] = source->words.items[word].is_name ? UINT32_MAX : word;
    }
    return (struct str){(const char *)scratch, count * sizeof(scratch[0])};
}

static void index_shapes(struct arena *arena, struct source *source) {
    for (uint32_t at = 0; at < source->tokens.count;) {
        uint32_t line = source->tokens.items[at].line;
        uint32_t scratch[ANCHOR_MAX_TOKENS];
        struct map_entry *entry = map_entry(
            arena, &source->shapes, shape_of(source, anchor_line_span(source, line), scratch));
        if (!entry->value)
            entry->value = ARENA_NEW(arena, position_vec, 1);
        position_vec *starts = entry->value;
        VEC_PUSH(arena, starts, at);
        while (at < source->tokens.count && source->tokens.items[at].line == line)
            at++;
    }
}

struct twins {
    struct arena *arena;
    struct source *source;
    struct span own;
    struct twin_mark own_mark;
    struct buffer marks;
    size_t count;
};

// Look-alikes are each other's twins, so each mark is asked for several times.
static struct twin_mark mark_once(const struct twins *twins, struct span span) {
    struct map_entry *entry = map_entry(twins->arena, &twins->source->marks, MAP_KEY(span));
    if (!entry->value) {
        entry->value = ARENA_NEW(twins->arena, struct twin_mark, 1);
        *(struct twin_mark *)entry->value = anchor_mark(twins->source, span);
    }
    return *(struct twin_mark *)entry->value;
}

static void add_twin(struct twins *twins, uint32_t first) {
    if (first == twins->own.first)
        return;
    if (twins->count == 0)
        twins->own_mark = mark_once(twins, twins->own);
    struct span span = {first, first + (twins->own.end - twins->own.first)};
    struct twin_mark mark = mark_once(twins, span);
    char entry[sizeof(mark.text) + 1] = "=";
    memcpy(entry + 1, mark.text, sizeof(mark.text));
    struct str text = str_from(strcmp(mark.text, twins->own_mark.text) == 0 ? entry : entry + 1);
    if (words_have_in(buffer_str(&twins->marks), text))
        return;
    if (twins->count++ > 0)
        buffer_add_char(&twins->marks, ' ');
    buffer_add(&twins->marks, text);
}

static bool repeats_at(const struct source *source, struct span span, uint32_t first) {
    const struct token *tokens = source->tokens.items;
    if ((size_t)first + (span.end - span.first) > source->tokens.count)
        return false;
    for (uint32_t at = span.first; at < span.end; at++) {
        if (tokens[at].word != tokens[first + (at - span.first)].word)
            return false;
    }
    return true;
}

// Adds those of the ascending `positions` that are nearest to the anchor, up to `most` twins in
// all. With `is_exact`, each is `offset` tokens into what may be a copy of the anchor's tokens.
static void add_nearest(struct twins *twins, const uint32_t *positions, size_t count,
                        uint32_t offset, bool is_exact, size_t most) {
    size_t middle = 0;
    for (size_t high = count; middle < high;) {
        size_t probe = (middle + high) / 2;
        if (positions[probe] < twins->own.first + offset)
            middle = probe + 1;
        else
            high = probe;
    }
    for (size_t step = 0; step < TWIN_SEARCH_STEPS && twins->count < most; step++) {
        // Wraps around below 0, which the bound then refuses.
        size_t index = step % 2 == 0 ? middle + step / 2 : middle - 1 - step / 2;
        if (index < count && positions[index] >= offset &&
            (!is_exact || repeats_at(twins->source, twins->own, positions[index] - offset)))
            add_twin(twins, positions[index] - offset);
    }
}

static struct str find_twins(struct arena *arena, struct source *source, struct span span) {
    struct twins twins = {.arena = arena, .source = source, .own = span};
    const struct word *rarest = &source->words.items[source->tokens.items[span.first].word];
    uint32_t offset = 0;
    for (uint32_t at = span.first; at < span.end; at++) {
        const struct word *word = &source->words.items[source->tokens.items[at].word];
        if (word->uses < rarest->uses) {
            rarest = word;
            offset = at - span.first;
        }
    }
    add_nearest(&twins, source->positions + rarest->first, rarest->uses, offset, true,
                TWINS_MAX / 2);
    if (source->shapes.entries.count == 0)
        index_shapes(arena, source);
    uint32_t scratch[ANCHOR_MAX_TOKENS];
    const position_vec *alike = map_get(&source->shapes, shape_of(source, span, scratch));
    if (alike)
        add_nearest(&twins, alike->items, alike->count, 0, false, twins.count + TWINS_MAX / 2);
    struct str marks = arena_copy(arena, buffer_str(&twins.marks));
    buffer_release(&twins.marks);
    return marks;
}

static struct span within_limit(struct span span) {
    if (span.end - span.first > ANCHOR_MAX_TOKENS)
        span.end = span.first + ANCHOR_MAX_TOKENS;
    return span;
}

struct anchor anchor_make_alone(struct arena *arena, const struct source *source,
                                struct span span) {
    span = within_limit(span);
    uint32_t start = span.first > ANCHOR_CONTEXT_TOKENS ? span.first - ANCHOR_CONTEXT_TOKENS : 0;
    uint32_t stop = span.end + ANCHOR_CONTEXT_TOKENS;
    if (stop > source->tokens.count)
        stop = (uint32_t)source->tokens.count;
    const struct definition *definition = source_definition_of(source, span.first);
    return (struct anchor){
        .definition = definition ? definition->name : STR(""),
        .before = join(arena, source, (struct span){start, span.first}),
        .tokens = join(arena, source, span),
        .after = join(arena, source, (struct span){span.end, stop}),
        .scope = definition ? definition->scope : STR(""),
    };
}

struct anchor anchor_make(struct arena *arena, struct source *source, struct span span) {
    struct anchor anchor = anchor_make_alone(arena, source, span);
    anchor.twins = find_twins(arena, source, within_limit(span));
    return anchor;
}

bool anchor_follows_definition(const struct anchor *anchor, struct str name) {
    SCOPED(buffer_release) struct buffer definition = {0};
    buffer_format(&definition, "let %.*s = ", STR_ARG(name));
    return str_contains(anchor->before, buffer_str(&definition));
}
