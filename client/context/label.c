#include "client/context/label.h"

#include "common/buffer.h"
#include "common/digest.h"
#include "common/label.h"
#include "common/limits.h"

enum { DIGEST_SHOWN = 12 };

bool label_check_option(const char *option, struct str label, struct error *err) {
    return label_check("it", label, err) ||
           error_wrap(err, "set another %s with --%s", option, option);
}

struct str label_from_name(struct arena *arena, struct str name) {
    if (label_check("it", name, &(struct error){0}))
        return name;
    SCOPED(buffer_release) struct buffer label = {0};
    for (size_t i = 0; i < name.len; i++) {
        unsigned char c = (unsigned char)name.ptr[i];
        if (c >= ' ' && c <= '~')
            buffer_add_char(&label, (char)c);
        else
            buffer_format(&label, "%%%02X", c);
    }
    if (label.len > LABEL_MAX_BYTES) {
        buffer_resize(&label, LABEL_MAX_BYTES - 1 - DIGEST_SHOWN);
        buffer_format(&label, "-%.*s", DIGEST_SHOWN, digest_of(name).hex);
    }
    return arena_copy(arena, buffer_str(&label));
}
