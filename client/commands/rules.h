// A project's rules about helpers and libraries.
#pragma once

#include "client/session.h"

// Adds or removes a rule of the type "skip" or "inside" for each name, and prints the rules.
int rules_change(struct session *session, const char *type, const str_vec *names, bool remove);
// The same for the session's --in-test, also in the baseline file if there is one.
int rules_change_test(struct session *session, bool remove);
