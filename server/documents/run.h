// A whole run. It can hold many thousands of races, so it is read a race at a time.
#pragma once

#include "server/documents/documents.h"

enum report_detail { REPORT_NONE, REPORT_BRIEF, REPORT_FULL };

// `run` is a row of the run table. The reader lives as long as the view.
struct run_reader *run_reader_create(struct view *view, int64_t run);

// The run without its "reports" and "races".
json_t *run_head_document(struct run_reader *reader);
// The races stand in the order of their statuses, so the failing ones are first.
size_t run_race_count(const struct run_reader *reader);
json_t *run_race_document(struct run_reader *reader, size_t index, enum report_detail detail);
// The row of a race, for race_details_document.
int64_t run_race_row(const struct run_reader *reader, size_t index);

// The run without its "reports", and with only the first of its races.
json_t *run_summary_document(struct run_reader *reader);
// Appends the next small piece of the whole run's JSON. False once there is none.
bool run_write_next(struct run_reader *reader, struct buffer *out);
