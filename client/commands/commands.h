// The commands. Each gets an open session and returns the exit status.
#pragma once

#include "client/session.h"

int command_run(struct session *session);
int command_upload(struct session *session);
int command_verify(struct session *session);
int command_symbols(struct session *session);

int command_list(struct session *session);
int command_show(struct session *session);
int command_web(struct session *session);

int command_accept(struct session *session);
int command_unaccept(struct session *session);
int command_ignore(struct session *session);
int command_resolve(struct session *session);
int command_reopen(struct session *session);
int command_note(struct session *session);
int command_merge(struct session *session);
int command_split(struct session *session);
int command_skip(struct session *session);

int command_suppressions(struct session *session);
int command_doctor(struct session *session);
