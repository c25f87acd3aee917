// One report as people read it: sections with their fields, and frames with their owners.
#include "server/documents/sample.h"
#include "server/tsan/section.h"
#include "server/tsan/writer.h"

enum {
    ACCESS_MAX_LINES = 60,
    SHORT_MAX_LINES = 9, // In a brief report, and for a section that is not an access.
};

struct telling {
    struct view *view;
    struct arena *arena;
    const struct sample *sample;
    bool is_brief;
    struct section_fields *fields; // Of each section.
};

static const char *const section_types[] = {
    [SECTION_ACCESS] = "access",       [SECTION_STACK] = "stack",
    [SECTION_CYCLE] = "cycle",         [SECTION_LOCK_TAKEN] = "lock_taken",
    [SECTION_LOCK_HELD] = "lock_held", [SECTION_SLEEP] = "sleep",
    [SECTION_LOCATION] = "location",   [SECTION_MUTEX] = "mutex",
    [SECTION_THREAD] = "thread",       [SECTION_OTHER] = "other",
};

static bool passes_through(const struct section *section, const char *symbol) {
    if (!section || !section->stack)
        return false;
    VEC_EACH (frame, &section->stack->frames) {
        if (str_starts((*frame)->symbol, str_from(symbol)))
            return true;
    }
    return false;
}

// The section that tells where the thread or mutex with this id was created, or NULL.
static const struct section *creation_of(const struct telling *telling, enum section_kind kind,
                                         struct str id) {
    const struct report *report = telling->sample->report;
    for (uint32_t i = 0; i < report->section_count; i++) {
        const struct section_fields *fields = &telling->fields[i];
        if (report->sections[i].kind == kind &&
            str_equal(kind == SECTION_MUTEX ? fields->mutex : fields->thread, id))
            return &report->sections[i];
    }
    return NULL;
}

// Every OCaml domain holds a lock of its own while it runs, which guards nothing of the user's.
static bool creates_domain_lock(const struct section *section) {
    return section->kind == SECTION_MUTEX && (passes_through(section, "caml_init_domains") ||
                                              passes_through(section, "caml_init_gc") ||
                                              passes_through(section, "caml_reset_domain_lock"));
}

static json_t *locks_document(const struct telling *telling, const struct section *section,
                              const struct section_fields *fields) {
    json_t *locks = json_array();
    VEC_EACH (held, &fields->held) {
        const struct section *creation = creation_of(telling, SECTION_MUTEX, held->id);
        // Where a report does not say, the only lock that OCaml code holds is its domain's.
        bool is_domain_lock = creation && creation->stack
                                  ? creates_domain_lock(creation)
                                  : fields->held.count == 1 && passes_through(section, "caml");
        if (!is_domain_lock)
            json_array_append_new(locks, JSON_OBJECT_OF({"id", json_text(held->id)},
                                                        {"write", json_boolean(held->is_write)}));
    }
    return locks;
}

static json_t *thread_name(const struct telling *telling, struct str thread) {
    if (thread.len == 0)
        return json_null();
    if (str_equal(thread, STR("main")))
        return json_string("main thread");
    bool is_domain =
        passes_through(creation_of(telling, SECTION_THREAD, thread), "caml_domain_spawn");
    return json_text(
        arena_format(telling->arena, "%s %.*s", is_domain ? "domain" : "thread", STR_ARG(thread)));
}

static json_t *section_document(const struct telling *telling, uint32_t index, bool is_key) {
    const struct sample *sample = telling->sample;
    const struct section *section = &sample->report->sections[index];
    const struct section_fields *fields = &telling->fields[index];
    bool has_frames = section_has_frames(section);
    struct sample_site judged =
        has_frames ? sample_site_of(sample, section) : (struct sample_site){0};
    const struct sample_site *site = has_frames ? &judged : NULL;
    size_t site_index = 0;
    json_t *frames = stack_document(telling->view, telling->arena, sample, section->stack, site,
                                    telling->is_brief, &site_index);
    uint32_t max_lines = is_key && !telling->is_brief ? ACCESS_MAX_LINES : SHORT_MAX_LINES;
    return JSON_OBJECT_OF({"type", json_string(section_types[section->kind])},
                          {"header", json_text(section->header)},
                          {"operation", json_text_or_null(fields->operation)},
                          {"atomic", json_boolean(fields->is_atomic)},
                          {"size", json_count_or_null((int64_t)(fields->size_bytes & INT64_MAX))},
                          {"thread", thread_name(telling, fields->thread)},
                          {"thread_id", json_text_or_null(fields->thread)},
                          {"mutex", json_text_or_null(fields->mutex)},
                          {"locks", locks_document(telling, section, fields)},
                          {"stack_lost", json_boolean(section->stack_lost)}, {"frames", frames},
                          {"site", site ? json_integer((json_int_t)site_index) : json_null()},
                          {"expression", json_text_or_null(judged.expression)},
                          {"data", json_text_or_null(judged.data)},
                          {"approximate", json_boolean(judged.is_approximate)},
                          {"source", excerpt_document(telling->view, sample, site, max_lines)});
}

json_t *report_document(struct view *view, struct arena *arena, const struct sample *sample,
                        bool is_brief) {
    if (!sample)
        return json_null();
    const struct report *report = sample->report;
    struct telling telling = {view, arena, sample, is_brief,
                              ARENA_NEW(arena, struct section_fields, report->section_count)};
    str_vec cycle = {0};
    for (uint32_t i = 0; i < report->section_count; i++) {
        telling.fields[i] = section_read(arena, &report->sections[i]);
        if (report->sections[i].kind == SECTION_CYCLE)
            cycle = telling.fields[i].cycle;
    }
    json_t *accesses = json_array(), *others = json_array();
    for (uint32_t i = 0; i < report->section_count; i++) {
        if (section_is_key(report, &report->sections[i]))
            json_array_append_new(accesses, section_document(&telling, i, true));
        else if (!is_brief && !creates_domain_lock(&report->sections[i]))
            json_array_append_new(others, section_document(&telling, i, false));
    }
    SCOPED(buffer_release) struct buffer raw = {0};
    if (!is_brief)
        report_write(&raw, report);
    return JSON_OBJECT_OF(
        {"kind", json_text(report->kind)}, {"run", json_text(sample->run->name)},
        {"commit", json_text_or_null(sample->run->row.commit)},
        {"program", json_text_or_null(sample->program)}, {"cut_off", json_boolean(report->cut_off)},
        {"accesses", accesses}, {"sections", others}, {"cycle", json_texts(cycle)},
        {"notes", report_notes(arena, sample)}, {"raw", json_text_or_null(buffer_str(&raw))});
}
