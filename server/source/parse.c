#include "server/source/parse.h"

#include "common/buffer.h"
#include "server/source/definitions.h"
#include "server/source/lexer.h"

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

// A vector that grows in the arena would leave as much again behind, and generated files are large.
static void read_tokens(struct arena *arena, struct source *source, struct str text) {
    SCOPED(buffer_release) struct buffer tokens = {0};
    struct lexer lexer = {.text = text, .is_ocaml = source->is_ocaml};
    struct str word;
    for (uint32_t line = 0; lexer_next(&lexer, &word, &line);) {
        struct token token = {intern_word(arena, source, word), line,
                              (uint32_t)(word.ptr - text.ptr)};
        buffer_add(&tokens, MAP_KEY(token));
    }
    source->tokens.count = source->tokens.capacity = tokens.len / sizeof(struct token);
    source->tokens.items = (struct token *)(void *)arena_copy(arena, buffer_str(&tokens)).ptr;
}

struct source *source_parse(struct arena *arena, struct str path, struct str text) {
    struct source *source = ARENA_NEW(arena, struct source, 1);
    source->is_ocaml = source_is_ocaml(path);
    source->text = arena_copy(arena, text);
    read_tokens(arena, source, text);
    index_positions(arena, source);
    definitions_find(arena, source);
    return source;
}
