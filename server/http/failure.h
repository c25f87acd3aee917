// What an error looks like in HTTP.
#pragma once

#include "common/json.h"

#define RETRY_AFTER_S "1" // Goes with ERR_BUSY.

unsigned failure_status(const struct error *err);
json_t *failure_document(const struct error *err);
// Writes a whole reply straight to a socket that is about to be closed, and never waits. For the
// moments at which libmicrohttpd takes no reply: before a request's head, and inside its body.
void failure_send(int fd, const struct error *err);
