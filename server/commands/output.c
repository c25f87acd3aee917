#include "server/commands/output.h"

#include <stdio.h>

bool print_as_json(const struct arguments *arguments, const json_t *document) {
    if (!arguments->values[OPTION_JSON])
        return false;
    SCOPED(buffer_release) struct buffer text = {0};
    json_write(&text, document);
    puts(text.ptr);
    return true;
}

const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "-";
}

const char *texts_joined(struct arena *arena, const json_t *texts, const char *separator) {
    SCOPED(buffer_release) struct buffer list = {0};
    for (size_t i = 0; i < json_array_size(texts); i++)
        buffer_format(&list, "%s%s", i ? separator : "",
                      json_string_value(json_array_get(texts, i)));
    return list.len > 0 ? arena_copy(arena, buffer_str(&list)).ptr : "-";
}
