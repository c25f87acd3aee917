// Makes one of dune's build folders forget results, in the way that suits the dune that wrote it.
// However it ends, dune can still build there.
#pragma once

#include "client/capture/dune.h"
#include "common/error.h"

// Forgets which tests passed, and with `is_fresh` all that was built. If it has to forget all
// without being asked to, `*rebuild_reason` says why. A folder that another dune has locked is
// ERR_BUSY.
MUST_USE bool dune_forget(struct arena *arena, const struct dune_command *command,
                          struct str folder, bool is_fresh, struct str *rebuild_reason,
                          struct error *err);
