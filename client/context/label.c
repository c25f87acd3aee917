#include "client/context/label.h"

#include "common/buffer.h"
#include "common/digest.h"
#include "common/limits.h"
#include "common/text.h"

enum { DIGEST_SHOWN = 12 };

static bool is_label(struct str text) {
    for (size_t i = 0; i < text.len; i++)
        if ((unsigned char)text.ptr[i] < ' ' || text.ptr[i] == '\x7f')
            return false;
    return text.len <= LABEL_MAX_BYTES && text_is_valid(text);
}

bool label_check(const char *option, struct str label, struct error *err) {
    return is_label(label) ||
           error_set(err, ERR_INVALID,
                     "the %s must be UTF-8 of at most %d bytes with no control character; set it "
                     "with --%s",
                     option, LABEL_MAX_BYTES, option);
}

struct str label_from_name(struct arena *arena, struct str name) {
    if (is_label(name))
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
