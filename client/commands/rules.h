// A project's rules about helpers and libraries.
#pragma once

#include "client/session.h"

// Adds or removes a rule of the type "skip" or "inside" for each name, and prints the rules.
int rules_change(struct session *session, const char *type, const str_vec *names, bool remove);
