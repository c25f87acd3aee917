#include "server/source/parse.h"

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

struct source *source_parse(struct arena *arena, struct str path, struct str text) {
    struct source *source = ARENA_NEW(arena, struct source, 1);
    source->is_ocaml = source_is_ocaml(path);
    source->text = arena_copy(arena, text);
    struct lexer lexer = {.text = text, .is_ocaml = source->is_ocaml};
    struct str token;
    for (uint32_t line = 0; lexer_next(&lexer, &token, &line);)
        VEC_PUSH(arena, &source->tokens,
                 (struct token){intern_word(arena, source, token), line,
                                (uint32_t)(token.ptr - text.ptr)});
    index_positions(arena, source);
    definitions_find(arena, source);
    return source;
}
