// One line on standard error for each request.
#pragma once

#include "server/http/exchange.h"

void request_log(const struct exchange *exchange, int64_t elapsed_ms);
