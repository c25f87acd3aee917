// Any bytes as a log. How they are cut into pieces must not matter, and each report's clean text
// must give that report again.
#include "server/tsan/decoder.h"
#include "server/tsan/escapes.h"
#include "server/tsan/joined.h"
#include "server/tsan/parser.h"
#include "server/tsan/section.h"
#include "server/tsan/writer.h"
#include "tests/fuzz/fuzz.h"

// A bomb is as interesting after this much as after all of it, and far quicker.
enum { TEXT_MAX_BYTES = 256 << 10 };

static bool collect(void *state, struct str text, struct error *err) {
    struct buffer *all = state;
    buffer_add(all, text);
    return all->len <= TEXT_MAX_BYTES || error_set(err, ERR_TOO_LARGE, "enough");
}

static bool decode(struct str bytes, size_t step, struct buffer *text) {
    SCOPED(decoder_release)
    struct decoder *decoder = decoder_create((struct text_sink){.state = text, .write = collect});
    struct error err;
    for (size_t at = 0; at < bytes.len; at += step) {
        if (!decoder_feed(decoder, str_slice(bytes, at, at + step), &err))
            return false;
    }
    return decoder_end(decoder, &err);
}

static bool parse(struct arena *arena, struct str text, size_t step, struct log *log) {
    SCOPED(parser_release) struct parser *parser = parser_create(arena, log);
    struct error err;
    parser_begin(parser, (struct log_input){.program = -1});
    for (size_t at = 0; at < text.len; at += step) {
        if (!parser_feed(parser, str_slice(text, at, at + step), &err))
            return false;
    }
    if (!parser_end(parser, &err))
        return false;
    parser_finish(parser);
    return true;
}

static struct str describe(struct arena *arena, const struct log *log) {
    SCOPED(buffer_release) struct buffer text = {0};
    VEC_EACH (report, &log->reports)
        report_write(&text, report);
    VEC_EACH (problem, &log->problems)
        buffer_add(&text, *problem);
    return arena_copy(arena, buffer_str(&text));
}

static size_t frame_count(const struct report *report, bool of_accesses) {
    size_t count = 0;
    for (uint32_t i = 0; i < report->section_count; i++) {
        const struct section *section = &report->sections[i];
        if (section->stack && (section->kind == SECTION_ACCESS) == of_accesses)
            count += section->stack->frames.count;
    }
    return count;
}

static bool is_plain(struct str text) {
    return !str_contains(text, STR("ThreadSanitizer")) && !str_contains(text, STR("+0x")) &&
           !str_contains(text, STR("\t")) && !escapes_may_occur(text) &&
           joined_line_len(text) == text.len;
}

// A name that looks like the format itself, or like escaped text, cannot come back.
static bool has_plain_names(const struct report *report) {
    bool all = is_plain(report->kind) && !escapes_may_occur(report->summary);
    for (uint32_t i = 0; i < report->section_count; i++) {
        const struct section *section = &report->sections[i];
        all = all && (section->kind != SECTION_OTHER || is_plain(section->header)) &&
              !escapes_may_occur(section->header) && !str_contains(section->header, STR("#0 ")) &&
              !str_contains(section->header, STR("ThreadSanitizer"));
        for (size_t j = 0; section->stack && j < section->stack->frames.count; j++) {
            const struct frame *frame = section->stack->frames.items[j];
            all = all && is_plain(frame->symbol) && is_plain(frame->file) &&
                  is_plain(frame->module) && is_plain(frame->build_id);
        }
    }
    return all;
}

static void check_report(struct arena *arena, const struct report *report) {
    REQUIRE(report->section_count > 0);
    for (uint32_t i = 0; i < report->section_count; i++)
        section_read(arena, &report->sections[i]);
    if (report->cut_off && frame_count(report, true) + frame_count(report, false) == 0)
        return; // The log has a problem for it, and there is no stack to keep.
    if (!has_plain_names(report))
        return;
    SCOPED(buffer_release) struct buffer text = {0};
    report_write(&text, report);
    struct log again = {0};
    REQUIRE(parse(arena, buffer_str(&text), text.len, &again));
    REQUIRE(again.reports.count == 1);
    const struct report *same = &again.reports.items[0];
    REQUIRE(str_equal(same->kind, report->kind) && same->cut_off == report->cut_off);
    REQUIRE(frame_count(same, true) == frame_count(report, true));
    REQUIRE(frame_count(same, false) == frame_count(report, false));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct str bytes = {(const char *)data, size};
    size_t step = 1 + size % 61;
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(buffer_release) struct buffer text = {0};
    SCOPED(buffer_release) struct buffer text_in_pieces = {0};
    if (!decode(bytes, size, &text) || !decode(bytes, step, &text_in_pieces))
        return 0;
    REQUIRE(str_equal(buffer_str(&text), buffer_str(&text_in_pieces)));

    struct log log = {0};
    struct log log_in_pieces = {0};
    bool is_parsed = parse(&arena, buffer_str(&text), text.len, &log);
    REQUIRE(parse(&arena, buffer_str(&text), step, &log_in_pieces) == is_parsed);
    if (!is_parsed)
        return 0;
    REQUIRE(str_equal(describe(&arena, &log), describe(&arena, &log_in_pieces)));
    VEC_EACH (report, &log.reports)
        check_report(&arena, report);
    return 0;
}
