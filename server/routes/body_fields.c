#include "server/routes/body_fields.h"

#include "common/date.h"
#include "common/limits.h"
#include "server/races/state.h"

bool body_text(const struct request *request, const char *key, size_t max_bytes, struct str *text,
               struct error *err) {
    const json_t *value = json_object_get(request->json, key);
    *text = str_trim(json_str(value));
    if (value && !json_is_string(value) && !json_is_null(value))
        return error_set(err, ERR_INVALID, "\"%s\" must be a string", key);
    return text->len <= max_bytes ||
           error_set(err, ERR_TOO_LARGE, "\"%s\" is over the limit of %zu bytes", key, max_bytes);
}

bool body_flag(const struct request *request, const char *key, bool *value, struct error *err) {
    const json_t *field = json_object_get(request->json, key);
    *value = json_is_true(field);
    return !field || json_is_null(field) || json_is_boolean(field) ||
           error_set(err, ERR_INVALID, "\"%s\" must be true or false", key);
}

bool body_race_ids(const struct request *request, str_vec *ids, struct error *err) {
    const json_t *races = json_object_get(request->json, "races");
    bool is_list = !races || json_is_array(races);
    for (size_t i = 0; i < json_array_size(races); i++) {
        struct str id = json_str(json_array_get(races, i));
        VEC_PUSH(request->arena, ids, id);
        is_list &= id.len > 0;
    }
    return is_list || error_set(err, ERR_INVALID, "\"races\" must be a list of ids");
}

bool body_until(const struct request *request, int64_t *until, struct error *err) {
    struct str text;
    *until = FOR_EVER;
    return body_text(request, "until", LABEL_MAX_BYTES, &text, err) &&
           (text.len == 0 || date_read(text, until) ||
            error_set(err, ERR_INVALID, "\"%.*s\" is not a day as YYYY-MM-DD", STR_ARG(text)));
}
