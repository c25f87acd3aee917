// A run in the formats that CI systems read, made from its documents. No I/O.
//
// In each of them a run that proved nothing is an error, and names stay text. Each function
// appends to `out`, and cannot fail.
#pragma once

#include "common/json.h"

struct export_run {
    const json_t *head; // The run without "races" and "reports". "race_count" counts its races.
    // A new document for one of its races, as in the run. The failing ones are first.
    json_t *(*race)(void *state, size_t index, bool with_report);
    void *state;
};

// SARIF 2.1.0, within the limits of GitHub's code scanning.
void export_sarif(struct buffer *out, const struct export_run *run);
void export_junit(struct buffer *out, const struct export_run *run);
// GitLab's Code Quality report.
void export_codequality(struct buffer *out, const struct export_run *run);
// For a job summary or a comment.
void export_markdown(struct buffer *out, const struct export_run *run);
// GitHub's workflow commands, one a line.
void export_annotations(struct buffer *out, const struct export_run *run);
