// What the client remembers between commands, in DATA/state. Each checkout, project and server has
// its own. Losing it is harmless, so a value that cannot be read is empty.
#pragma once

#include "client/session.h"

// `name` may be any text. The value lives in the session's arena.
struct str state_read(struct session *session, struct str name);
// Warns if it cannot.
void state_write(struct session *session, struct str name, struct str value);

// The name under which the id of the last run is kept.
#define STATE_LAST_RUN STR("last run")
