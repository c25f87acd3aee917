// The envelope: the JSON that tells the server what a run is.
#pragma once

#include "client/run.h"
#include "client/session.h"

// Gives a run that has none an envelope with the session's context, and its snapshot's tree.
void envelope_of_checkout(struct session *session, struct run *run);
// The same with what its tests did, and lists the binaries that may be sent.
void envelope_of_run(struct session *session, struct run *run);
