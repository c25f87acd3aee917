#include "server/tsan/parser.h"

#include "server/tsan/audit.h"
#include "server/tsan/draft.h"
#include "server/tsan/escapes.h"
#include "server/tsan/joined.h"
#include "server/tsan/lines.h"
#include "server/tsan/section.h"
#include "server/tsan/shorten.h"
#include "server/tsan/test_names.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define WARNING_START STR("WARNING: ThreadSanitizer: ")
#define SUMMARY_START STR("SUMMARY: ThreadSanitizer: ")
#define SPLIT_IT "; upload the logs as several suites"

// Processes that may print a report at the same time. Beyond that, the stalest is cut off.
enum { OPEN_MAX_REPORTS = 32 };
enum { ESCAPES_MAX_LAYERS = 3 }; // Such as JUnit's XML in a JSON string.

struct parser {
    struct arena *arena;
    struct log *log;
    struct lines lines;
    struct audit audit;
    struct test_names *test_names;
    struct map programs; // Each one's struct stacks.
    struct stacks *stacks;
    struct map texts; // Kinds and summaries.
    // The open ones first, latest first; then spare ones, or NULL.
    struct draft *drafts[OPEN_MAX_REPORTS];
    size_t open_count;
    size_t first_report; // Of the current input.
    uint32_t line;
    struct str joined; // What is left of a line that lost its line breaks.
};

// A line, and the open report that it most likely belongs to.
struct placed_line {
    struct str text;
    struct draft *draft; // NULL if no report is open.
    struct prefix_match match;
};

struct parser *parser_create(struct arena *arena, struct log *log) {
    struct parser *parser = allocated(calloc(1, sizeof(*parser)));
    parser->arena = parser->audit.arena = arena;
    parser->log = parser->audit.log = log;
    parser->test_names = test_names_create(arena);
    return parser;
}

void parser_release(struct parser **parser) {
    if (!*parser)
        return;
    for (size_t i = 0; i < OPEN_MAX_REPORTS; i++)
        draft_release(&(*parser)->drafts[i]);
    lines_release(&(*parser)->lines);
    test_names_release(&(*parser)->test_names);
    free(*parser);
    *parser = NULL;
}

size_t parser_memory_bytes(const struct parser *parser) {
    size_t bytes = sizeof(*parser) + parser->lines.partial.capacity + parser->lines.shown.capacity;
    for (size_t i = 0; i < OPEN_MAX_REPORTS && parser->drafts[i]; i++)
        bytes += draft_memory_bytes(parser->drafts[i]);
    return bytes;
}

void parser_begin(struct parser *parser, struct log_input input) {
    input.name = arena_copy(parser->arena, input.name);
    VEC_PUSH(parser->arena, &parser->log->inputs, input);
    test_names_begin(parser->test_names, input.name);
    struct map_entry *entry = map_entry(parser->arena, &parser->programs, MAP_KEY(input.program));
    if (!entry->value) {
        struct stacks *stacks = ARENA_NEW(parser->arena, struct stacks, 1);
        *stacks = (struct stacks){parser->arena, parser->log, .program = input.program};
        entry->value = stacks;
    }
    parser->stacks = entry->value;
    parser->first_report = parser->log->reports.count;
    audit_report_begins(&parser->audit);
}

static struct str shared_text(struct parser *parser, struct str text) {
    SCOPED(buffer_release) struct buffer scratch = {0};
    struct map_entry *entry =
        map_entry(parser->arena, &parser->texts, name_shorten(&scratch, text));
    entry->value = parser; // Anything but NULL, so that map_get finds it.
    return entry->key;
}

static struct report *report_of(const struct parser *parser, const struct draft *draft) {
    return &parser->log->reports.items[draft->report];
}

// Moves `draft` to `place` in the list, shifting those in between.
static void move_draft(struct parser *parser, struct draft *draft, size_t place) {
    size_t at = 0;
    while (parser->drafts[at] != draft)
        at++;
    for (; at < place; at++)
        parser->drafts[at] = parser->drafts[at + 1];
    for (; at > place; at--)
        parser->drafts[at] = parser->drafts[at - 1];
    parser->drafts[place] = draft;
}

static void close_report(struct parser *parser, struct draft *draft, bool is_complete) {
    struct report *report = report_of(parser, draft);
    report->cut_off = !is_complete;
    draft_finish(draft, report);
    parser->log->lacks_reports |= report->cut_off;
    if (report->section_count == 0 || (report->cut_off && !draft->has_frames))
        audit_empty_report(&parser->audit, report);
    if (draft->has_shortened_stack)
        audit_shortened_stack(&parser->audit, report);
    move_draft(parser, draft, --parser->open_count);
}

// With print_summary=0 only a ruler ends a report, and one of the rulers before a WARNING is the
// new report's own. A report of another process may go on after the new one.
static void make_way(struct parser *parser, const struct prefix *prefix, uint32_t pid) {
    for (size_t i = parser->open_count; i-- > 0;) {
        struct draft *draft = parser->drafts[i];
        if (!prefix_equal(&draft->prefix, prefix))
            continue;
        if (draft->rulers > 1 || draft->is_interrupted || report_of(parser, draft)->pid == pid) {
            close_report(parser, draft, draft->rulers > 1);
        } else {
            draft->is_interrupted = true;
            draft->rulers = 0;
        }
    }
    if (parser->open_count == OPEN_MAX_REPORTS) {
        struct draft *stalest = parser->drafts[OPEN_MAX_REPORTS - 1];
        close_report(parser, stalest, stalest->rulers > 0);
    }
}

// Gives the first of the lines that `text` was, and leaves the others for read_line.
static struct str unjoin(struct parser *parser, struct str text) {
    size_t len = joined_line_len(text);
    if (len < text.len)
        parser->joined = str_slice(text, len, text.len);
    return str_trim(str_slice(text, 0, len));
}

static bool read_warning(struct parser *parser, struct str line) {
    size_t at = str_find(line, WARNING_START);
    if (at == STR_NOWHERE)
        return false;
    struct str before = str_slice(line, 0, at);
    struct str kind = str_slice(line, at + WARNING_START.len, line.len);
    size_t pid_at = str_find(kind, STR(" (pid="));
    // A CI log shows its script, which may search for these words.
    bool is_quoted = str_ends(before, STR("\"")) || str_ends(before, STR("'"));
    if (str_starts(kind, STR("memory layout ")) || (is_quoted && pid_at == STR_NOWHERE))
        return false;
    struct str digits = str_slice(kind, pid_at, kind.len);
    if (str_contains(digits, STR("\\n"))) {
        audit_escaped_report(&parser->audit, parser->line, str_slice(line, at, line.len));
        return true;
    }
    if (str_find(digits, STR(")")) + 1 != digits.len || pid_at == STR_NOWHERE)
        kind = unjoin(parser, kind);
    uint64_t pid = 0;
    if (str_eat(&digits, STR(" (pid=")))
        str_to_u64(str_slice(digits, 0, str_find(digits, STR(")"))), 10, &pid);
    struct report report = {.kind = shared_text(parser, str_trim(str_slice(kind, 0, pid_at))),
                            .pid = (uint32_t)pid,
                            .input = (uint32_t)parser->log->inputs.count - 1,
                            .line = parser->line};
    struct prefix prefix;
    prefix_init(&prefix, before);
    report.test = test_names_current(parser->test_names, &prefix, report.pid);
    make_way(parser, &prefix, report.pid);
    struct draft **spare = &parser->drafts[parser->open_count++];
    if (!*spare)
        *spare = draft_create();
    draft_start(*spare, parser->stacks, parser->log->reports.count);
    (*spare)->prefix = prefix;
    move_draft(parser, *spare, 0);
    VEC_PUSH(parser->arena, &parser->log->reports, report);
    parser->log->has_tsan_text = true;
    audit_report_begins(&parser->audit);
    return true;
}

static bool read_summary(struct parser *parser, const struct placed_line *line) {
    size_t at = str_find(line->text, SUMMARY_START);
    if (at == STR_NOWHERE)
        return false;
    struct str summary = str_slice(line->text, at + SUMMARY_START.len, line->text.len);
    // Where line breaks are lost, the report's start or the next one's is on this line too.
    if (str_contains(str_slice(line->text, 0, at), WARNING_START))
        return false;
    if (str_contains(summary, WARNING_START))
        summary = unjoin(parser, summary);
    struct report *report = line->draft ? report_of(parser, line->draft) : NULL;
    if (report && str_starts(summary, report->kind)) {
        report->summary = shared_text(parser, summary);
        close_report(parser, line->draft, true);
    } else {
        audit_summary(&parser->audit, parser->line, str_slice(line->text, at, line->text.len),
                      map_get(&parser->texts, summary) != NULL);
    }
    return true;
}

// `header` is the end of the line.
static void read_header(struct parser *parser, const struct placed_line *line, struct str header,
                        enum section_kind kind) {
    struct draft *draft = line->draft;
    struct draft *latest = parser->drafts[0];
    bool is_own = draft && line->match.is_whole;
    struct str before = str_slice(line->text, 0, line->text.len - header.len);
    if (memchr(header.ptr, '#', header.len) && !str_ends(header, STR(":")) &&
        str_contains(header, STR("#0 ")))
        header = unjoin(parser, header);
    if (is_own && draft_take_header(draft, header, kind))
        return;
    if (draft && latest->section_count == 0 && (is_own || draft == latest)) {
        // What stood before its first line was other output, and this line has the true prefix.
        prefix_init(&latest->prefix, before);
        latest->prefix.gap -= latest->prefix.gap < 2 ? 0 : 2;
        draft->is_interrupted = true;
        draft = latest;
    }
    if (draft && draft_take_header(draft, header, kind))
        return;
    if (draft)
        close_report(parser, draft, draft->rulers > 0);
    audit_section(&parser->audit, parser->line, header, kind);
}

// Takes the frames that start `*text`: a log that lost its line breaks has several.
static bool read_frames(struct draft *draft, struct str *text, bool is_doubtful) {
    enum { MAX_FRAMES_A_LINE = 16 }; // Each costs a pass over the rest of the line.
    if (!draft_take_frame(draft, text, is_doubtful))
        return false;
    for (int i = 1; i < MAX_FRAMES_A_LINE && text->len > 0; i++) {
        *text = str_trim(*text);
        if (!draft_take_frame(draft, text, false))
            break;
    }
    return true;
}

// Looks for a frame after other output, or after a prefix that differs from the first line's.
static bool find_frames(struct draft *draft, struct str *text) {
    enum { MAX_TRIES = 4 };
    struct str rest = *text;
    for (int i = 0; i < MAX_TRIES && rest.len > 0; i++) {
        rest = str_slice(rest, str_find(rest, STR("#")), rest.len);
        if (read_frames(draft, &rest, true)) {
            *text = rest;
            return true;
        }
        rest = str_slice(rest, 1, rest.len);
    }
    return false;
}

// Chooses the report with the longest prefix that the line has whole, else the most of.
static void place_line(const struct parser *parser, struct placed_line *line) {
    if (parser->open_count == 0)
        return;
    line->draft = parser->drafts[0];
    prefix_match(&line->draft->prefix, line->text, &line->match);
    for (size_t i = 1; i < parser->open_count; i++) {
        struct prefix_match match;
        prefix_match(&parser->drafts[i]->prefix, line->text, &match);
        if (match.is_whole == line->match.is_whole ? match.shared > line->match.shared
                                                   : match.is_whole) {
            line->draft = parser->drafts[i];
            line->match = match;
        }
    }
}

// Few lines hold a z, and looking for one byte is far quicker than for a word.
static bool mentions_sanitizer(struct str text) {
    return memchr(text.ptr, 'z', text.len) && str_contains(text, STR("ThreadSanitizer: "));
}

static bool is_ruler(struct str text) {
    return str_eat_end(&text, STR(RULER)) && !str_ends(text, STR("="));
}

// Everything but a frame at the start of its line.
static void read_other(struct parser *parser, const struct placed_line *line) {
    struct draft *draft = line->draft;
    struct draft *own = line->match.is_whole ? draft : NULL;
    struct str rest = own ? line->match.rest : line->text;
    enum section_kind kind = SECTION_OTHER;
    bool starts_with_header = own && section_recognize(rest, &kind);
    if (!starts_with_header)
        test_names_read(parser->test_names, line->text);
    if (mentions_sanitizer(line->text) &&
        !(starts_with_header && str_contains(rest, STR(" #0 "))) &&
        (read_summary(parser, line) || read_warning(parser, line->text)))
        return;
    if (starts_with_header) {
        read_header(parser, line, rest, kind);
    } else if (is_ruler(rest)) {
        if (draft && !draft->is_interrupted && (own || parser->open_count == 1))
            draft->rulers++;
    } else if (audit_line(&parser->audit, parser->line, line->text)) {
        if (own)
            close_report(parser, own, own->rulers > 0);
    } else if (draft && str_contains(rest, STR("[failed to restore the stack]"))) {
        draft_take_lost_stack(draft);
    } else if (!draft || !find_frames(draft, &rest)) {
        size_t at = section_find(rest, &kind);
        if (at != STR_NOWHERE)
            read_header(parser, line, str_slice(rest, at, rest.len), kind);
        else if (own)
            draft_take_stray(own, rest, line->match.gap);
    }
}

static void read_placed(struct parser *parser, struct placed_line *line) {
    struct draft *own = line->match.is_whole ? line->draft : NULL;
    if (own && line->match.rest.len == 0) {
        draft_take_stray(own, line->match.rest, 0);
    } else if (own && read_frames(own, &line->match.rest, false)) {
        parser->joined = line->match.rest;
    } else if (line->text.len > 0) {
        read_other(parser, line);
    }
}

static void read_line(struct parser *parser, struct str text) {
    while (text.len > 0 && (text.ptr[text.len - 1] == ' ' || text.ptr[text.len - 1] == '\t'))
        text.len--;
    struct placed_line line = {.text = text};
    place_line(parser, &line);
    size_t report_count = parser->log->reports.count;
    read_placed(parser, &line);
    // The rest has no prefix of its own, and is of the report that the line went to or began.
    while (parser->joined.len > 0) {
        struct str rest = str_trim(parser->joined);
        size_t len = joined_line_len(rest);
        struct draft *draft = parser->log->reports.count > report_count ? parser->drafts[0] : NULL;
        for (size_t i = 0; !draft && i < parser->open_count; i++)
            draft = parser->drafts[i] == line.draft ? line.draft : NULL;
        text = str_trim(str_slice(rest, 0, len));
        line = (struct placed_line){text, draft, {.is_whole = true, .rest = text}};
        report_count = parser->log->reports.count;
        if (text.len > 0)
            read_placed(parser, &line);
        parser->joined = str_slice(rest, len, rest.len);
    }
}

static void read_escaped_line(struct parser *parser, struct str text, int layers) {
    SCOPED(buffer_release) struct buffer plain = {0};
    if (layers == 0 || !escapes_undo(text, &plain)) {
        read_line(parser, text);
        return;
    }
    SCOPED(lines_release) struct lines lines = {0};
    buffer_add_char(&plain, '\n');
    lines_feed(&lines, buffer_str(&plain));
    for (struct line line; lines_next(&lines, &line);)
        read_escaped_line(parser, line.text, layers - 1);
}

// Its two ends are all that a frame or a summary needs.
static void read_overlong_line(struct parser *parser, const struct line *line) {
    if (line->hides_sanitizer || str_contains(line->text, WARNING_START))
        audit_overlong_line(&parser->audit, parser->line, line->text);
    else
        read_line(parser, line->text);
}

static bool passed(const struct parser *parser, int limit, const char *what, struct error *err) {
    return error_set(err, ERR_TOO_LARGE, "line %" PRIu32 ": the limit is %d %s", parser->line,
                     limit, what);
}

static bool check_limits(const struct parser *parser, struct error *err) {
    if (parser->log->reports.count > RUN_MAX_REPORTS)
        return passed(parser, RUN_MAX_REPORTS, "reports in a run" SPLIT_IT, err);
    if (parser->log->frames.count > RUN_MAX_FRAMES)
        return passed(parser, RUN_MAX_FRAMES, "different frames in a run" SPLIT_IT, err);
    if (parser->arena->total_bytes > PARSED_MAX_BYTES)
        return passed(parser, PARSED_MAX_BYTES >> 20, "MiB of memory for a run's reports" SPLIT_IT,
                      err);
    return true;
}

bool parser_feed(struct parser *parser, struct str text, struct error *err) {
    lines_feed(&parser->lines, text);
    // The first line may have begun in an earlier piece.
    uint32_t first = parser->lines.line_feeds + 1;
    bool may_be_escaped = escapes_may_occur(text);
    for (struct line line; lines_next(&parser->lines, &line);) {
        parser->line = line.number;
        if (line.is_overlong)
            read_overlong_line(parser, &line);
        else if (test_is_own_line(line.text))
            test_names_read_own(parser->test_names, line.text);
        else if (may_be_escaped || line.number == first)
            read_escaped_line(parser, line.text, ESCAPES_MAX_LAYERS);
        else
            read_line(parser, line.text);
        if (!check_limits(parser, err))
            return false;
    }
    return true;
}

// A first line alone is a problem of the log, and no report.
static void drop_empty_reports(struct parser *parser) {
    size_t kept = parser->first_report;
    for (size_t i = kept; i < parser->log->reports.count; i++) {
        if (parser->log->reports.items[i].section_count > 0)
            parser->log->reports.items[kept++] = parser->log->reports.items[i];
    }
    parser->log->reports.count = kept;
}

bool parser_end(struct parser *parser, struct error *err) {
    if (!parser_feed(parser, STR("\n"), err))
        return false;
    while (parser->open_count > 0) {
        struct draft *draft = parser->drafts[parser->open_count - 1];
        close_report(parser, draft, draft->rulers > 0);
    }
    drop_empty_reports(parser);
    lines_release(&parser->lines);
    return check_limits(parser, err);
}

void parser_finish(struct parser *parser) {
    audit_finish(&parser->audit);
}

bool log_parse(struct arena *arena, struct str text, struct log *log, struct error *err) {
    SCOPED(parser_release) struct parser *parser = parser_create(arena, log);
    parser_begin(parser, (struct log_input){.program = -1});
    if (!parser_feed(parser, text, err) || !parser_end(parser, err))
        return false;
    parser_finish(parser);
    return true;
}
