// The anchor of an access. The same data in the same function is the same access, however it is
// rewritten. Tokens and order only tell several such accesses apart.
//
// The anchor's `data` is the access's class, a colon and its key. Its `twins` are words:
//
//   2/3      it is the second of its function's three accesses to that data
//   r        it both reads and writes, so an edit may take the read out of it
//   w        it writes
//   c, p     its key starts at a local that is computed, or at the field of a pattern
//   nMARK    a field or global that the file has near it, and that so is no new name for its data
//   eMARK    the expression of another of those accesses
//   fMARK    another function of the file that touches data of this name
//   dMARK    other data that its function touches
#pragma once

#include "server/source/access.h"
#include "server/source/anchor.h"

// `access` has a key. `split_read` is NULL or as in access_match.h. `arena` must outlive `source`.
struct anchor access_anchor_make(struct arena *arena, struct source *source,
                                 const struct access *access, const struct access *split_read);
