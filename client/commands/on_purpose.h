// Keeps a case that races on purpose from hiding the races of later cases (capture/later_cases.h).
#pragma once

#include "client/capture/capture.h"
#include "client/session.h"

struct on_purpose {
    // Set by the caller, who zeroes the rest.
    struct session *session;
    struct capture *capture;

    bool has_asked_for_rules;
    str_vec in_test_rules; // Their names.
};

// Runs those cases of the round again, and adds what they report to it.
void on_purpose_run_later_cases(struct on_purpose *on_purpose, struct round *round);
