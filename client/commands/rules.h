// A project's rules about helpers and libraries.
#pragma once

#include "client/session.h"

// Adds or removes a rule of the type "skip", "inside" or "in_test" for each name, also in the
// baseline file if there is one, and prints the rules.
int rules_change(struct session *session, const char *type, const str_vec *names, bool remove);
