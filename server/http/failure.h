// What an error looks like in HTTP.
#pragma once

#include "common/json.h"

#define RETRY_AFTER_S "1" // Goes with ERR_BUSY.

unsigned failure_status(const struct error *err);
json_t *failure_document(const struct error *err);
