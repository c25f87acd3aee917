#include "common/json_fields.h"

#include "common/arena.h"

json_t *json_set_fields(json_t *object, const struct json_field *fields) {
    allocated(object);
    for (; fields->key; fields++) {
        if (fields->value)
            json_object_set_new_nocheck(object, fields->key, fields->value);
    }
    return object;
}

void json_write_up_to_array(struct buffer *out, const json_t *object, const char *key) {
    json_write(out, object);
    buffer_resize(out, out->len - 1);
    buffer_format(out, ",\"%s\":[", key);
}
