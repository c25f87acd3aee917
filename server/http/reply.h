// The replies that handlers do not make themselves. The rest is in route.h.
#pragma once

#include "server/http/exchange.h"

// Answers with the exchange's failure, in place of any reply so far.
void reply_failure(struct exchange *exchange);
// Adds the headers that every reply has, and hands it to the connection.
enum MHD_Result reply_send(struct exchange *exchange);
