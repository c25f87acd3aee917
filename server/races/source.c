#include "server/races/source.h"

#include "server/races/definitions.h"
#include "server/races/lexer.h"
#include "server/races/words.h"

bool source_is_ocaml(struct str path) {
    return words_have("ml mli mll mly mlx", str_after_last(path, '.'));
}

// Anchors join tokens with spaces, in the database and in a line of the baseline file.
static struct str printable(struct str token, char scratch[SOURCE_TOKEN_MAX_BYTES]) {
    size_t len = 0;
    for (; len < token.len && len < SOURCE_TOKEN_MAX_BYTES; len++) {
        unsigned char c = (unsigned char)token.ptr[len];
        scratch[len] = (char)(c > ' ' && c < 0x7f ? c : '_');
    }
    return (struct str){scratch, len};
}

static uint32_t intern_word(struct arena *arena, struct source *source, struct str token) {
    char scratch[SOURCE_TOKEN_MAX_BYTES];
    struct map_entry *entry = map_entry(arena, &source->word_numbers, printable(token, scratch));
    if (!entry->value) {
        struct word word = {entry->key, lexer_is_name(source->is_ocaml, entry->key), 0, 0};
        VEC_PUSH(arena, &source->words, word);
        uint32_t *number = entry->value = ARENA_NEW(arena, uint32_t, 1);
        *number = (uint32_t)source->words.count - 1;
    }
    return *(uint32_t *)entry->value;
}

static void index_positions(struct arena *arena, struct source *source) {
    VEC_EACH (token, &source->tokens)
        source->words.items[token->word].uses++;
    uint32_t first = 0;
    VEC_EACH (word, &source->words) {
        word->first = first;
        first += word->uses;
        word->uses = 0;
    }
    source->positions = ARENA_NEW(arena, uint32_t, source->tokens.count);
    for (uint32_t at = 0; at < source->tokens.count; at++) {
        struct word *word = &source->words.items[source->tokens.items[at].word];
        source->positions[word->first + word->uses++] = at;
    }
}

struct source *source_parse(struct arena *arena, struct str path, struct str text) {
    struct source *source = ARENA_NEW(arena, struct source, 1);
    source->is_ocaml = source_is_ocaml(path);
    struct lexer lexer = {.text = text, .is_ocaml = source->is_ocaml};
    struct str token;
    for (uint32_t line = 0; lexer_next(&lexer, &token, &line);)
        VEC_PUSH(arena, &source->tokens, (struct token){intern_word(arena, source, token), line});
    index_positions(arena, source);
    definitions_find(arena, source);
    return source;
}

const struct definition *source_definition_of(const struct source *source, uint32_t position) {
    size_t low = 0;
    for (size_t high = source->definitions.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (source->definitions.items[middle].end_token <= position)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == source->definitions.count || source->definitions.items[low].first_token > position)
        return NULL;
    return &source->definitions.items[low];
}

const struct definition *source_definition_at(const struct source *source, uint32_t line) {
    const struct definition *next = source_definition_of(source, source_line_start(source, line));
    return next && next->first_line <= line ? next : NULL;
}

const struct definition *source_definition_named(const struct source *source, struct str name,
                                                 size_t *count) {
    const struct definition *first = NULL;
    const struct definition *last = NULL;
    const struct word *word = source_word(source, name);
    *count = 0;
    for (uint32_t i = 0; word && i < word->uses; i++) {
        const struct definition *definition =
            source_definition_of(source, source->positions[word->first + i]);
        if (definition && definition != last && str_equal(definition->name, name)) {
            first = first ? first : definition;
            last = definition;
            ++*count;
        }
    }
    return first;
}

struct str source_text(const struct source *source, size_t position) {
    if (position >= source->tokens.count)
        return STR("");
    return source->words.items[source->tokens.items[position].word].text;
}

const struct word *source_word(const struct source *source, struct str text) {
    const uint32_t *number = map_get(&source->word_numbers, text);
    return number ? &source->words.items[*number] : NULL;
}

uint32_t source_line_start(const struct source *source, uint32_t line) {
    size_t low = 0;
    for (size_t high = source->tokens.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (source->tokens.items[middle].line < line)
            low = middle + 1;
        else
            high = middle;
    }
    return (uint32_t)low;
}

bool source_mentions(const struct source *source, const struct definition *definition,
                     struct str name) {
    for (uint32_t at = definition->first_token; at < definition->end_token; at++) {
        if (str_equal_fold(source_text(source, at), name))
            return true;
    }
    return false;
}
