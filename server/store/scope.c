#include "server/store/scope.h"

// In the order of their bits.
static const char *const names[] = {"read", "upload", "triage", "admin"};

unsigned scopes_implied(unsigned scopes) {
    if (scopes & SCOPE_ADMIN)
        scopes |= SCOPE_UPLOAD | SCOPE_TRIAGE;
    return scopes & SCOPE_TRIAGE ? scopes | SCOPE_READ : scopes;
}

bool scopes_parse(struct str list, unsigned *scopes, struct error *err) {
    for (struct str name = {0}; str_next(&list, ',', &name);) {
        size_t bit = 0;
        while (bit < COUNT(names) && !str_equal(str_trim(name), str_from(names[bit])))
            bit++;
        if (bit == COUNT(names))
            return error_set(err, ERR_INVALID,
                             "`%.*s` is not a scope: use read, upload, triage or admin",
                             STR_ARG(name));
        *scopes |= 1U << bit;
    }
    return true;
}

struct str scopes_text(struct arena *arena, unsigned scopes, const char *separator) {
    struct str text = STR("");
    for (size_t bit = 0; bit < COUNT(names); bit++) {
        if (scopes & 1U << bit)
            text =
                arena_format(arena, "%s%s%s", text.ptr, text.len > 0 ? separator : "", names[bit]);
    }
    return text;
}

json_t *scopes_json(unsigned scopes) {
    json_t *array = json_array();
    for (size_t bit = 0; bit < COUNT(names); bit++) {
        if (scopes & 1U << bit)
            json_array_append_new(array, json_string(names[bit]));
    }
    return array;
}
