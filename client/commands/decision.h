// What the commands that change races have in common.
#pragma once

#include "client/race_list.h"

// The body of a decision about `races`, with the options' reason.
json_t *decision_body(const struct session *session, const char *action, const str_vec *races);
// Prints a list of races that were changed. `done` says how, as "accepted" does.
void decision_print(struct session *session, const char *done, const struct race_list *list);
// Sends the decision, releases `body`, prints the answer and returns the exit status.
int decision_send(struct session *session, const char *done, json_t *body);
// Prints the mistake and returns STATUS_USAGE.
int decision_refuse(struct session *session, const char *mistake);
