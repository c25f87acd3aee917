// JSON objects written as a list of fields, so that each key stands beside its value.
#pragma once

#include "common/json.h"

struct json_field {
    const char *key; // A literal.
    json_t *value;   // The object takes the reference. NULL leaves the field out.
};

// Both give the object: JSON_OBJECT_OF({"line", json_integer(9)}, {"file", json_text(path)}).
// The values are evaluated in no set order.
#define JSON_OBJECT_OF(...) JSON_SET(json_object(), __VA_ARGS__)
#define JSON_SET(object, ...) json_set_fields(object, (const struct json_field[]){__VA_ARGS__, {0}})

json_t *json_set_fields(json_t *object, const struct json_field *fields);
// Appends all of `object` but its closing brace, and then `"key":[`, for an array that is too long
// to hold in memory. The object has a field, and `key` needs no escaping.
void json_write_up_to_array(struct buffer *out, const json_t *object, const char *key);
