#include "common/label.h"

#include "common/limits.h"
#include "common/text.h"

bool label_check(const char *what, struct str label, struct error *err) {
    if (label.len > LABEL_MAX_BYTES)
        return error_set(err, ERR_INVALID, "%s is over the limit of %d bytes", what,
                         LABEL_MAX_BYTES);
    for (size_t i = 0; i < label.len; i++) {
        if ((unsigned char)label.ptr[i] < ' ' || label.ptr[i] == '\x7f')
            return error_set(err, ERR_INVALID, "%s holds a control character", what);
    }
    return text_is_valid(label) || error_set(err, ERR_INVALID, "%s is not UTF-8", what);
}
