// Keeps count of what a log lacks: crashes, fatal errors and signs of reports that were not read.
#pragma once

#include "server/tsan/report.h"

struct audit {
    struct arena *arena;
    struct log *log;
    bool in_crash;    // Its stack and summary are still to come.
    bool in_fragment; // Of a report that has been complained of.
    bool saw_orphan;  // A section outside any report, since the last report.
    bool has_told_of_shortening;
    size_t unlisted;  // Problems beyond those that are listed.
    uint64_t counted; // The largest count of any trailer.
    struct str counted_at;
};

// Each takes the number of a line of the log's last input.

// A line that is no part of a report, and may be a trailer or a fatal error. True for a crash or a
// fatal error, after which the process prints no more of a report.
bool audit_line(struct audit *audit, uint32_t line, struct str text);
// A section or a summary that no report could take. `is_repeat`: a report had the same summary.
void audit_section(struct audit *audit, uint32_t line, struct str header, enum section_kind kind);
void audit_summary(struct audit *audit, uint32_t line, struct str text, bool is_repeat);
// A report's first line with no frame after it.
void audit_empty_report(struct audit *audit, const struct report *report);
// A report in a line that could not be unescaped, or that is too long to be read whole.
void audit_escaped_report(struct audit *audit, uint32_t line, struct str text);
void audit_overlong_line(struct audit *audit, uint32_t line, struct str text);
void audit_shortened_stack(struct audit *audit, const struct report *report);
void audit_report_begins(struct audit *audit);
// Compares the trailers with the reports of all inputs.
void audit_finish(struct audit *audit);
