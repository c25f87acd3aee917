#include "common/json.h"

#include "common/arena.h"
#include "common/text.h"

void json_release(json_t **value) {
    json_decref(*value);
    *value = NULL;
}

json_t *json_text(struct str text) {
    if (text_is_valid(text))
        return allocated(json_stringn_nocheck(text.ptr ? text.ptr : "", text.len));
    SCOPED(buffer_release) struct buffer valid = {0};
    text_add_valid(&valid, text);
    return allocated(json_stringn_nocheck(valid.ptr, valid.len));
}

json_t *json_text_or_null(struct str text) {
    return text.len > 0 ? json_text(text) : json_null();
}

json_t *json_texts(str_vec texts) {
    json_t *array = json_array();
    VEC_EACH (text, &texts)
        json_array_append_new(array, json_text(*text));
    return array;
}

struct str json_str(const json_t *value) {
    return (struct str){json_string_value(value), json_string_length(value)};
}

struct str json_get_str(const json_t *object, const char *key) {
    return json_str(json_object_get(object, key));
}

int64_t json_get_int(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

bool json_get_bool(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

json_t *json_parse(struct str text, struct error *err) {
    json_error_t problem;
    json_t *value = json_loadb(text.ptr ? text.ptr : "", text.len, 0, &problem);
    if (!value)
        error_fill(err, ERR_INVALID, "invalid JSON at byte %d: %s", problem.position, problem.text);
    return value;
}

size_t json_parse_max_bytes(struct str text) {
    enum { BYTES_PER_CHAR = 3, CONTAINER_BYTES = 240, MEMBER_BYTES = 90 };
    size_t bytes = BYTES_PER_CHAR * text.len;
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        bytes += c == '{' || c == '[' ? CONTAINER_BYTES : c == ',' || c == ':' ? MEMBER_BYTES : 0;
    }
    return bytes;
}

static int append(const char *bytes, size_t len, void *out) {
    buffer_add(out, (struct str){bytes, len});
    return 0;
}

void json_write(struct buffer *out, const json_t *value) {
    json_dump_callback(value, append, out, JSON_COMPACT | JSON_ENCODE_ANY);
}
