// The body of a webhook.
#pragma once

#include "common/json.h"
#include "server/store/webhooks.h"

// {"text": for Slack, "run": brief run, "race_count", "races": [race + {"status"}]}.
// A failed query is the connection's failure.
json_t *announcement_document(struct db *db, const struct delivery *delivery, struct str base_url);
