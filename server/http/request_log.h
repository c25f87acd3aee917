// One line on standard error for each request.
#pragma once

#include "server/http/exchange.h"

// `is_whole` is false if the connection ended before the reply was out.
void request_log(const struct exchange *exchange, int64_t elapsed_ms, bool is_whole);
