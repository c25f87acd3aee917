// What the gate says of a report, and why. The numbers are stored: add to the ends only.
#pragma once

#include "common/arena.h"
#include "server/source/match_method.h"

// In the order of the status table, so the smallest of a race's reports is the race's status.
enum status { STATUS_NEW, STATUS_REGRESSED, STATUS_IGNORED, STATUS_KNOWN };

enum reason {
    REASON_UNKNOWN_SITE,
    REASON_UNKNOWN_IN_OLD_CODE, // As the first, but no file in its stacks has changed.
    REASON_UNKNOWN_CONNECTION,
    REASON_MORE_FUNCTIONS,
    REASON_NOT_IN_BASELINE_FILE,
    REASON_REGRESSED,
    REASON_IGNORED,
    REASON_INSIDE_LIBRARY,
    REASON_ACCEPTED,
    REASON_ON_BASELINE,
    REASON_IN_BASELINE_FILE,
    REASON_RARE_SIDE,
    REASON_RARE_CONNECTION,
    REASON_IN_TEST,
};

struct verdict {
    enum status status;
    enum reason reason;
    enum match_method method; // The weakest of those that matched the report's sites.
};

bool status_fails(enum status status);
// A rule of the project lets the report pass, which vouches for none of its sites.
bool reason_is_rule(enum reason reason);
// The names that JSON uses: "new", "unknown_site", "same_line".
const char *status_name(enum status status);
const char *reason_name(enum reason reason);
const char *match_method_name(enum match_method method);
// One or two sentences. `site` names the site that decided, such as "lib/cache.ml:9".
struct str verdict_explain(struct arena *arena, struct verdict verdict, struct str site);
