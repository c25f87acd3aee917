#include "server/source/source.h"

#include "server/source/words.h"

bool source_is_ocaml(struct str path) {
    return words_have("ml mli mll mly mlx", str_after_last(path, '.'));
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

bool source_is(const struct source *source, size_t position, const char *list) {
    return words_have(list, source_text(source, position));
}

bool source_is_name(const struct source *source, size_t position) {
    return position < source->tokens.count &&
           source->words.items[source->tokens.items[position].word].is_name;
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
