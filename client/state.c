#include "client/state.h"

#include "common/data_folder.h"
#include "common/digest.h"
#include "common/file.h"

enum { STATE_MAX_BYTES = 4 << 20 };

static const char *state_path(struct session *session, struct str name) {
    const struct context *context = &session->context;
    // Data that lies in the checkout moves with it, and serves no other.
    struct str checkout = session->options.data.len ? context->home : STR("");
    struct str key =
        arena_format(&session->arena, "%.*s\n%.*s\n%.*s\n%.*s", STR_ARG(checkout),
                     STR_ARG(session->options.server), STR_ARG(context->project), STR_ARG(name));
    return arena_format(&session->arena, "%s/state/%s", context->data.ptr, digest_of(key).hex).ptr;
}

struct str state_read(struct session *session, struct str name) {
    struct str value;
    struct error err;
    bool ok = file_read(&session->arena, state_path(session, name), STATE_MAX_BYTES, &value, &err);
    return ok ? value : STR("");
}

void state_write(struct session *session, struct str name, struct str value) {
    if (str_equal(value, state_read(session, name)))
        return;
    struct error err;
    if (!data_folder_create_state(session->context.data.ptr, &err) ||
        !file_replace(state_path(session, name), value, 0600, &err))
        session_warn(session, "this run cannot be remembered: %s", err.text);
}
