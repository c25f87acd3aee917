#include "server/tsan/audit.h"

#include "common/limits.h"
#include "common/text.h"
#include "common/tsan_fatal.h"

#include <inttypes.h>
#include <string.h>

enum { LISTED_MAX_PROBLEMS = 20, QUOTE_MAX_BYTES = 200 };

static struct str place(const struct audit *audit, uint32_t line) {
    struct str name = audit->log->inputs.items[audit->log->inputs.count - 1].name;
    return arena_format(audit->arena, "%.*s%sline %" PRIu32, STR_ARG(name),
                        name.len > 0 ? ", " : "", line);
}

static void complain(struct audit *audit, uint32_t line, const char *what, struct str quote,
                     const char *cure) {
    audit->log->has_tsan_text = audit->log->lacks_reports = true;
    if (audit->log->problems.count >= LISTED_MAX_PROBLEMS) {
        audit->unlisted++;
        return;
    }
    struct str at = place(audit, line);
    quote = text_cut(quote, QUOTE_MAX_BYTES);
    VEC_PUSH(audit->arena, &audit->log->problems,
             arena_format(audit->arena, "%.*s: %s: \"%.*s\".%s%s", STR_ARG(at), what,
                          STR_ARG(quote), *cure ? " " : "", cure));
}

static void complain_of_fragment(struct audit *audit, uint32_t line, struct str quote) {
    if (!audit->in_fragment)
        complain(audit, line, "this is part of a report whose start is missing", quote,
                 "Upload the whole log. If processes share it, give each its own with "
                 "`racebook run` or log_path.");
    audit->in_fragment = true;
}

static void read_fatal(struct audit *audit, uint32_t line, const struct fatal *fatal) {
    // A crash is announced, and then described.
    str_vec *problems = &audit->log->problems;
    if (audit->in_crash && fatal->cause->is_crash && audit->unlisted == 0 && problems->count > 0 &&
        str_ends(problems->items[problems->count - 1], STR("DEADLYSIGNAL\".")) &&
        !str_contains(fatal->message, STR("DEADLYSIGNAL")))
        problems->count--;
    complain(audit, line,
             fatal->cause->is_crash ? "the program crashed" : "ThreadSanitizer gave up",
             fatal->message, fatal->cause->cure);
    audit->in_crash = true;
}

static void read_trailer(struct audit *audit, uint32_t line, struct str text) {
    uint64_t count = 0;
    if (!str_to_u64(str_slice(text, 0, str_find(text, STR(" warning"))), 10, &count))
        return;
    audit->log->has_tsan_text = true;
    if (count > audit->counted) {
        audit->counted = count;
        audit->counted_at = place(audit, line);
    }
}

bool audit_line(struct audit *audit, uint32_t line, struct str text) {
    // Most lines are other output. Each message below has the z of "Sanitizer" or an R, as in
    // "ERROR".
    if (!memchr(text.ptr, 'z', text.len) && !memchr(text.ptr, 'R', text.len))
        return false;
    struct fatal fatal;
    if (fatal_recognize(text, &fatal)) {
        read_fatal(audit, line, &fatal);
        return true;
    }
    if (str_ends(text, STR("WARNING: DATA RACE")))
        complain(audit, line, "this report is from Go's race detector, whose format is not read",
                 text, "");
    size_t at = str_find(text, STR("ThreadSanitizer"));
    if (at == STR_NOWHERE)
        return false;
    struct str before = str_slice(text, 0, at);
    struct str rest = str_slice(text, at + STR("ThreadSanitizer").len, text.len);
    if (str_eat(&rest, STR(": reported ")))
        read_trailer(audit, line, rest);
    else if (str_ends(before, STR("WARNING: ")) && str_starts(STR(":"), rest))
        complain(audit, line, "a report starts here and is cut off at once", text, "");
    else if (str_starts(rest, STR(": Matched ")) || str_starts(rest, STR(": memory layout ")) ||
             str_ends(before, STR("Running under ")))
        audit->log->has_tsan_text = true;
    return false;
}

void audit_section(struct audit *audit, uint32_t line, struct str header, enum section_kind kind) {
    // Other tools print "Thread T1 created by" too; these three only come from a report.
    if (kind == SECTION_ACCESS || kind == SECTION_CYCLE || kind == SECTION_LOCK_TAKEN)
        complain_of_fragment(audit, line, header);
    audit->saw_orphan = true;
}

void audit_summary(struct audit *audit, uint32_t line, struct str text, bool is_repeat) {
    // A script may list the summaries again after the reports.
    if (!audit->in_crash && (!is_repeat || audit->saw_orphan))
        complain_of_fragment(audit, line, text);
    audit_report_begins(audit);
}

void audit_empty_report(struct audit *audit, const struct report *report) {
    complain(audit, report->line, "no stack could be read of the report that starts here",
             report->kind, "Upload the log as ThreadSanitizer wrote it, with its line breaks.");
}

void audit_escaped_report(struct audit *audit, uint32_t line, struct str text) {
    complain(audit, line, "this report is escaped, and is in no whole and valid JSON string", text,
             "Upload the text as ThreadSanitizer wrote it, with its line breaks.");
}

void audit_overlong_line(struct audit *audit, uint32_t line, struct str text) {
    struct str cure = arena_format(audit->arena,
                                   "The limit is %d MiB. If it is JSON or XML, take the text out "
                                   "of it first, as `jq -r` does.",
                                   LINE_MAX_BYTES >> 20);
    complain(audit, line, "this line holds a report, and is too long to be read", text, cure.ptr);
}

void audit_shortened_stack(struct audit *audit, const struct report *report) {
    if (audit->has_told_of_shortening)
        return;
    audit->has_told_of_shortening = true;
    VEC_PUSH(audit->arena, &audit->log->warnings,
             arena_format(audit->arena,
                          "%.*s: a very deep stack is shown without the calls that repeat, and at "
                          "most %d from each end. The run's log has all of it.",
                          STR_ARG(place(audit, report->line)), STACK_MAX_FRAMES / 4));
}

void audit_report_begins(struct audit *audit) {
    audit->in_crash = audit->in_fragment = audit->saw_orphan = false;
}

void audit_finish(struct audit *audit) {
    struct log *log = audit->log;
    if (audit->unlisted > 0)
        VEC_PUSH(audit->arena, &log->problems,
                 arena_format(audit->arena, "The logs have %zu more problems.", audit->unlisted));
    // A forked child repeats its parent's count, so trailers cannot be added up.
    if (audit->counted <= log->reports.count)
        return;
    log->lacks_reports = log->has_hidden_reports = true;
    str_vec *list = log->reports.count == 0 ? &log->problems : &log->warnings;
    VEC_PUSH(audit->arena, list,
             arena_format(audit->arena,
                          "%.*s: ThreadSanitizer counted %" PRIu64 " reports, but the log holds "
                          "%zu. A test runner may have hidden or cut the rest: use `racebook run`.",
                          STR_ARG(audit->counted_at), audit->counted, log->reports.count));
}
