#include "server/races/match.h"

#include "common/buffer.h"

enum { PLACE_KEY_LEN = 20 };

bool place_is_in_file(const struct place *place) {
    return place->file && place->spot.line > 0;
}

struct digest place_key(const struct place *place) {
    SCOPED(buffer_release) struct buffer text = {0};
    buffer_format(&text, "%.*s %u %d %.*s", STR_ARG(place->file->hash), place->spot.line,
                  place->spot.precision == PRECISION_LINE, STR_ARG(place->file->path));
    struct digest key = digest_of(buffer_str(&text));
    key.hex[PLACE_KEY_LEN] = '\0';
    return key;
}

bool place_has_source(struct code *code, const struct place *place) {
    const struct source *source =
        place->spot.precision == PRECISION_LINE ? code_source(code, place->file) : NULL;
    struct span span = source ? anchor_line_span(source, place->spot.line) : (struct span){0};
    return span.end > span.first;
}

// The one definition that a place without a line can be in, or NULL.
static const struct definition *find_function(const struct source *source,
                                              const struct place *place) {
    size_t count = 0;
    const struct definition *found = source_definition_named(source, place->bare, &count);
    if (count <= 1)
        return found;
    count = 0;
    VEC_EACH (definition, &source->definitions) {
        if (str_equal(definition->name, place->bare) &&
            source_mentions(source, definition, place->inlined_module)) {
            found = definition;
            count++;
        }
    }
    return count == 1 ? found : NULL;
}

static void name_inlined(struct code *code, struct place *place) {
    const struct source *source = code_source(code, place->file);
    const struct definition *around =
        source ? source_definition_at(source, place->spot.line) : NULL;
    place->bare = around ? around->name : STR("");
    struct str name = place->bare.len > 0 ? place->bare : STR("(inlined)");
    place->spot.function =
        arena_format(code->arena, "%.*s.%.*s", STR_ARG(place->spot.function), STR_ARG(name));
}

void places_complete(struct code *code, const struct findings *findings) {
    struct map claimed = {0};
    VEC_EACH (each, &findings->places) {
        struct place *place = *each;
        if (place->spot.inlined_into.len > 0)
            name_inlined(code, place);
        const struct source *source =
            place->spot.precision != PRECISION_LINE ? code_source(code, place->file) : NULL;
        const struct definition *definition = source ? find_function(source, place) : NULL;
        if (!definition)
            continue;
        // Two symbols for one definition: one is a local function, and nothing tells which.
        const void *key[] = {definition, place->spot.kind.ptr};
        struct map_entry *entry = map_entry(code->arena, &claimed, MAP_KEY(key));
        if (entry->value)
            ((struct place *)entry->value)->spot.line = 0;
        else
            place->spot.line = definition->first_line;
        entry->value = place;
    }
}

bool site_is_alike(const struct site *site, const struct place *place) {
    return str_equal(site->spot.kind, place->spot.kind) &&
           (site->spot.precision == PRECISION_LINE) == (place->spot.precision == PRECISION_LINE);
}
