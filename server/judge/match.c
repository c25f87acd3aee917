#include "server/judge/match.h"

#include "common/buffer.h"

enum { POSITION_KEY_LEN = 20 };

bool observed_is_in_file(const struct observed_site *observed) {
    return observed->file && observed->location.line > 0;
}

struct digest position_key(const struct observed_site *observed) {
    SCOPED(buffer_release) struct buffer text = {0};
    buffer_format(&text, "%.*s %u %d %.*s", STR_ARG(observed->file->hash), observed->location.line,
                  observed->location.precision == PRECISION_LINE, STR_ARG(observed->file->path));
    if (observed->location.column > 0)
        buffer_format(&text, "\n%u %.*s", observed->access ? observed->location.column : 0,
                      STR_ARG(observed->access ? observed->access->key : STR("")));
    struct digest key = digest_of(buffer_str(&text));
    key.hex[POSITION_KEY_LEN] = '\0';
    return key;
}

bool observed_has_source(struct code *code, const struct observed_site *observed) {
    const struct source *source =
        observed->location.precision == PRECISION_LINE ? code_source(code, observed->file) : NULL;
    struct span span =
        source ? anchor_line_span(source, observed->location.line) : (struct span){0};
    return span.end > span.first;
}

// The one definition that an observed site without a line can be in, or NULL.
static const struct definition *find_function(const struct source *source,
                                              const struct observed_site *observed) {
    size_t count = 0;
    const struct definition *found = source_definition_named(source, observed->bare, &count);
    if (count <= 1)
        return found;
    count = 0;
    VEC_EACH (definition, &source->definitions) {
        if (str_equal(definition->name, observed->bare) &&
            source_mentions(source, definition, observed->inlined_module)) {
            found = definition;
            count++;
        }
    }
    return count == 1 ? found : NULL;
}

void observed_sites_complete(struct code *code, const observed_vec *observed_sites) {
    struct map claimed = {0};
    VEC_EACH (each, observed_sites) {
        struct observed_site *observed = *each;
        const struct source *source = observed->location.precision != PRECISION_LINE
                                          ? code_source(code, observed->file)
                                          : NULL;
        const struct definition *definition = source ? find_function(source, observed) : NULL;
        if (!definition)
            continue;
        // Two symbols for one definition: one is a local function, and nothing tells which.
        const void *key[] = {definition, observed->location.kind.ptr};
        struct map_entry *entry = map_entry(code->arena, &claimed, MAP_KEY(key));
        if (entry->value)
            ((struct observed_site *)entry->value)->location.line = 0;
        else
            observed->location.line = definition->first_line;
        entry->value = observed;
    }
}

bool site_may_stand_for(const struct site *site, const struct observed_site *observed) {
    return str_equal(site->location.kind, observed->location.kind) &&
           !(observed->is_reported && site->location.column > 0) &&
           !(observed->is_allocation && site->location.callee.len == 0);
}

bool site_is_alike(const struct site *site, const struct observed_site *observed) {
    return site_may_stand_for(site, observed) &&
           (site->location.precision == PRECISION_LINE) ==
               (observed->location.precision == PRECISION_LINE);
}
