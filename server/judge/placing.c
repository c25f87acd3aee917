#include "server/judge/placing.h"

static bool is_of_version(const struct site *site, const struct observed_site *observed) {
    return observed->file && str_equal(site->location.file_hash, observed->file->hash) &&
           str_equal(site->location.path, observed->file->path);
}

static uint32_t reported_line_of(const struct observed_site *observed,
                                 const struct observed_site *reported) {
    bool is_in_file = reported->location.precision == PRECISION_LINE &&
                      str_equal(reported->location.path, observed->location.path);
    return is_in_file ? reported->location.line : 0;
}

static void add_reported(struct code *code, struct site *site, const struct observed_site *observed,
                         struct reported reported) {
    const struct source *source =
        observed->reported.count > 0 ? code_source(code, observed->file) : NULL;
    uint32_t first = observed->access ? observed->access->expression.first
                     : source         ? source_line_start(source, observed->location.line)
                                      : 0;
    VEC_EACH (each, &observed->reported) {
        if (!(*each)->is_allocation)
            reported_add(&reported, source, first, reported_line_of(observed, *each));
    }
    struct str text = reported_write(code->arena, &reported);
    site->is_changed |= !str_equal(text, site->location.reported);
    site->location.reported = text;
}

void site_place(struct code *code, struct site *site, const struct observed_site *observed,
                bool is_kept) {
    site->location = observed->location;
    site->anchor = (struct anchor){0};
    site->tree = code->tree_id;
    site->is_changed = true;
    site_anchor(code, site, observed->file, observed->access);
    if (observed->reported.count > 0)
        add_reported(code, site, observed, (struct reported){.is_kept = is_kept});
}

// A frame that was inlined, or is missing, knows less of its function than the site may.
static void keep_better_names(struct location *location, const struct location *old) {
    bool is_short = str_equal(location->function, function_short(old->function));
    if (is_short ||
        (location->inlined_into.len > 0 && function_equal(location->function, old->function))) {
        location->function = old->function;
        location->inlined_into = old->inlined_into;
    }
}

void site_update(struct code *code, struct site *site, const struct observed_site *observed) {
    struct location old = site->location;
    const struct location *now = &observed->location;
    bool is_current = is_of_version(site, observed);
    bool is_located = !is_current && site_locate(code, site);
    bool is_split_read = observed->access && site->anchor_match.split_read == observed->access;
    // What says less than the site leaves it at its access.
    bool says_less = now->column == 0 || (site->anchor.data.len > 0 && !observed->access);
    if (says_less || is_split_read) {
        bool is_on_line = anchor_match_has_line(&site->anchor_match, now->line);
        if (is_located && (is_on_line || old.column > 0))
            site_refresh(code, site, is_on_line ? now->line : 0);
        else if (is_current && site->anchor.tokens.len == 0)
            site_anchor(code, site, observed->file, NULL);
    } else if (!is_current || old.column == 0 || (observed->access && site->anchor.data.len == 0)) {
        site_place(code, site, observed, false);
        keep_better_names(&site->location, &old);
    } else if (old.line == now->line && old.column == now->column) {
        site->is_changed |= now->writes && !old.writes;
        site->location.writes |= now->writes;
        add_reported(code, site, observed, reported_read(old.reported));
    }
}
