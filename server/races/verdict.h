// What the gate says of a report, and why. The numbers are stored: add to the ends only.
#pragma once

#include "common/arena.h"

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
};

// How a frame was found to be a site.
enum rule {
    RULE_NONE,      // It was not: the site is new to the store.
    RULE_SAME_FILE, // The file is unchanged.
    RULE_SAME_LINE, // The line's tokens stand once in the file.
    RULE_ALIGNED,   // The anchor aligns, with other names or small edits.
    RULE_MOVED,     // The anchor landed in another file.
    RULE_INLINED,   // One build inlines the call that the other makes.
    RULE_FUNCTION,  // Unit and function alone.
};

struct verdict {
    enum status status;
    enum reason reason;
    enum rule rule; // The weakest of those that matched the report's sites.
};

bool status_fails(enum status status);
// The names that JSON uses: "new", "unknown_site", "same_line".
const char *status_name(enum status status);
const char *reason_name(enum reason reason);
const char *rule_name(enum rule rule);
// One or two sentences. `site` names the site that decided, such as "lib/cache.ml:9".
struct str verdict_explain(struct arena *arena, struct verdict verdict, struct str site);
