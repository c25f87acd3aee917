// The commands. Each gets an open session and returns the exit status.
#pragma once

#include "client/session.h"

int command_run(struct session *session);
int command_verify(struct session *session);
int command_doctor(struct session *session);
