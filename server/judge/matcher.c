#include "server/judge/matcher.h"

#include "server/judge/inlining.h"
#include "server/judge/match_by_function.h"

struct matcher {
    struct race_graph *graph;
    struct code *code;
    const struct findings *findings;
    struct match *matches, *reported_matches;
    struct map anchored_at; // A file and a line to the site_vec of those that matched on it.
    struct map reported_at; // The same for the lines that ThreadSanitizer gives those sites.
    struct map files;       // A set: the files whose own sites have matched.
};

struct file_line {
    const struct tree_file *file;
    uint64_t line;
};

static struct match *match_of(const struct matcher *matcher, const struct observed_site *observed) {
    return &(observed->is_reported ? matcher->reported_matches : matcher->matches)[observed->index];
}

static void add_site(struct matcher *matcher, struct match *match, struct site *site,
                     enum match_method method) {
    if (sites_hold(&match->sites, site))
        return;
    VEC_PUSH(matcher->graph->arena, &match->sites, site);
    site->is_taken = true;
    if (method > match->method)
        match->method = method;
}

// Most runs end here, with one look-up for each observed site.
static void match_remembered(struct matcher *matcher, const struct observed_site *observed) {
    struct match *match = match_of(matcher, observed);
    struct digest key = position_key(observed);
    VEC_EACH (site, graph_find(matcher->graph, BY_POSITION, digest_str(&key))) {
        // Without the binary, an access may be reported in another file.
        bool is_elsewhere = observed->location.column == 0 && (*site)->location.column > 0;
        if (is_elsewhere ? site_may_stand_for(*site, observed)
                         : site_is_alike(*site, observed) &&
                               str_equal((*site)->location.path, observed->location.path))
            add_site(matcher, match, *site, MATCH_SAME_FILE);
    }
    match->is_remembered = match->sites.count > 0;
}

static void note_line(struct matcher *matcher, struct map *lines, struct site *site,
                      uint32_t line) {
    struct arena *arena = matcher->graph->arena;
    struct file_line key = {site->matched_in, line};
    struct map_entry *entry = map_entry(arena, lines, MAP_KEY(key));
    if (!entry->value)
        entry->value = ARENA_NEW(arena, site_vec, 1);
    site_vec *sites = entry->value;
    VEC_PUSH(arena, sites, site);
}

static void note_anchor_match(struct matcher *matcher, struct site *site) {
    const struct anchor_match *found = &site->anchor_match;
    for (uint64_t lines = found->lines; lines != 0; lines &= lines - 1)
        note_line(matcher, &matcher->anchored_at, site,
                  found->first_line + (uint32_t)__builtin_ctzll(lines));
    if (found->split_read) {
        const struct source *source = code_source(matcher->code, site->matched_in);
        note_line(matcher, &matcher->anchored_at, site,
                  source->tokens.items[found->split_read->expression.first].line);
    }
    struct reported reported = site->location.reported.len > 0
                                   ? site_reported_lines(matcher->code, site)
                                   : (struct reported){0};
    for (size_t i = 0; i < reported.count; i++)
        note_line(matcher, &matcher->reported_at, site, reported.lines[i].line);
}

static const site_vec *sites_at(struct matcher *matcher, const struct map *lines,
                                const struct tree_file *file, uint32_t line) {
    static const site_vec none = {0};
    if (map_add(matcher->graph->arena, &matcher->files, file->path)) {
        VEC_EACH (site, graph_find(matcher->graph, BY_PATH, file->path)) {
            if (site_locate(matcher->code, *site))
                note_anchor_match(matcher, *site);
        }
    }
    struct file_line key = {file, line};
    const site_vec *sites = map_get(lines, MAP_KEY(key));
    return sites ? sites : &none;
}

// For a site that has matched on the observed site's line. One line can hold several accesses.
static bool is_same_access(const struct site *site, const struct observed_site *observed) {
    const struct location *ours = &observed->location;
    const struct location *theirs = &site->location;
    if (!site_is_alike(site, observed))
        return false;
    if (site->anchor.data.len > 0 && observed->access)
        return site->anchor_match.access == observed->access ||
               site->anchor_match.split_read == observed->access;
    // One build may hide the data that another shows, and a run without source shows none.
    if (site->anchor.data.len > 0 || observed->access)
        return ours->column > 0 && theirs->column > 0 &&
               (ours->expression.len == 0 || theirs->expression.len == 0 ||
                str_equal(ours->expression, theirs->expression));
    // The access's line may be the one that ThreadSanitizer gives for the next.
    return observed->reported.count == 0 || theirs->column > 0;
}

// Two anchors on the same tokens: the line is the one's that it fits better.
static bool is_outdone(const struct site *site, const site_vec *others,
                       const struct observed_site *observed) {
    const struct anchor_match *own = &site->anchor_match;
    VEC_EACH (other, others) {
        const struct anchor_match *theirs = &(*other)->anchor_match;
        bool overlaps = theirs->span.first < own->span.end && own->span.first < theirs->span.end;
        bool is_surer = theirs->fit > own->fit ||
                        (theirs->fit == own->fit && theirs->method == MATCH_SAME_FILE &&
                         own->method >= MATCH_ALIGNED && observed->is_collision);
        if (is_same_access(*other, observed) && overlaps && is_surer)
            return true;
    }
    return false;
}

// The sites at their accesses for which ThreadSanitizer gives this line. With `must_be_kept`, only
// those that stand for all accesses there.
static void match_at_reported_line(struct matcher *matcher, const struct observed_site *observed,
                                   bool must_be_kept) {
    bool has_line = observed->location.precision == PRECISION_LINE;
    if (!observed->file || !observed->is_collision ||
        observed->location.precision == PRECISION_FUNCTION)
        return;
    VEC_EACH (each, sites_at(matcher, &matcher->reported_at, observed->file,
                             has_line ? observed->location.line : 0)) {
        struct site *site = *each;
        const struct location *theirs = &site->location;
        bool is_kept =
            site->anchor_match.method == MATCH_SAME_FILE && reported_read(theirs->reported).is_kept;
        bool is_in_function = function_equal(theirs->function, observed->location.function) ||
                              str_equal(theirs->inlined_into, observed->location.function);
        if (str_equal(theirs->kind, observed->location.kind) && (has_line || is_in_function) &&
            (is_kept || !must_be_kept) && !observed->is_allocation)
            add_site(matcher, match_of(matcher, observed), site, site->anchor_match.method);
    }
}

static void match_anchored(struct matcher *matcher, const struct observed_site *observed) {
    if (observed->location.column == 0)
        match_at_reported_line(matcher, observed, observed->is_reported);
    if (!observed_is_in_file(observed))
        return;
    const site_vec *sites =
        sites_at(matcher, &matcher->anchored_at, observed->file, observed->location.line);
    VEC_EACH (site, sites) {
        if (is_same_access(*site, observed) && !is_outdone(*site, sites, observed))
            add_site(matcher, match_of(matcher, observed), *site, (*site)->anchor_match.method);
    }
}

static void follow_moves(struct matcher *matcher, const observed_vec *unmatched) {
    struct arena *arena = matcher->graph->arena;
    struct move_targets targets = {.code = matcher->code};
    struct map seen = {0};
    VEC_EACH (observed, unmatched) {
        if ((*observed)->file && map_add(arena, &seen, (*observed)->file->path))
            VEC_PUSH(arena, &targets.paths, (*observed)->file->path);
    }
    version_vec versions = {0};
    if (targets.paths.count > 0)
        graph_find_versions(matcher->graph, &versions);
    seen = (struct map){0};
    VEC_EACH (version, &versions) {
        const struct tree_file *now = tree_find(matcher->code->tree, version->path);
        if ((now && str_equal(now->hash, version->hash)) || !map_add(arena, &seen, version->path))
            continue;
        VEC_EACH (site, graph_find(matcher->graph, BY_PATH, version->path)) {
            if (!site_follow(matcher->code, *site, &targets))
                continue;
            note_anchor_match(matcher, *site);
            VEC_PUSH(arena, &matcher->graph->moved, *site);
        }
    }
}

static void match_inlined(struct matcher *matcher, const struct observed_site *observed) {
    struct site *site =
        observed_is_in_file(observed)
            ? inlining_match(matcher->graph, matcher->code, matcher->findings, observed)
            : NULL;
    if (site)
        add_site(matcher, match_of(matcher, observed), site, MATCH_INLINED);
}

// What has matched at a reported line stands for each access that is reported there.
static void take_reported_matches(struct matcher *matcher) {
    VEC_EACH (observed, &matcher->findings->observed_sites) {
        struct match *match = match_of(matcher, *observed);
        VEC_EACH (reported, &(*observed)->reported) {
            const struct match *theirs = match_of(matcher, *reported);
            if (match->is_remembered || (theirs->method >= MATCH_INLINED && match->sites.count > 0))
                continue;
            VEC_EACH (site, &theirs->sites) {
                if (!sites_hold(&match->sites, *site))
                    VEC_PUSH(matcher->graph->arena, &match->by_reported_line, *site);
                add_site(matcher, match, *site, theirs->method);
                match->rivals = theirs->rivals;
                match->is_same_line = theirs->is_same_line;
            }
        }
    }
}

// The observed sites that have no site yet, or their reported ones that have none either.
static observed_vec list_unmatched(struct matcher *matcher, bool wants_reported) {
    struct arena *arena = matcher->graph->arena;
    take_reported_matches(matcher);
    bool *is_wanted = ARENA_NEW(arena, bool, matcher->findings->reported_sites.count);
    observed_vec list = {0};
    VEC_EACH (observed, &matcher->findings->observed_sites) {
        if (match_of(matcher, *observed)->sites.count > 0)
            continue;
        if (!wants_reported)
            VEC_PUSH(arena, &list, *observed);
        VEC_EACH (reported, &(*observed)->reported)
            is_wanted[(*reported)->index] = wants_reported;
    }
    VEC_EACH (reported, &matcher->findings->reported_sites) {
        if (is_wanted[(*reported)->index])
            VEC_PUSH(arena, &list, *reported);
    }
    return list;
}

static void match_in_own_file(struct matcher *matcher, const struct observed_site *observed) {
    // A deadlock that is newer than the memory may share the observed site.
    if (observed_is_in_file(observed) && observed->is_collision)
        match_remembered(matcher, observed);
    if (match_of(matcher, observed)->is_remembered)
        return;
    match_anchored(matcher, observed);
    VEC_EACH (reported, &observed->reported)
        match_anchored(matcher, *reported);
}

static void match_in_other_files(struct matcher *matcher, const observed_vec *unmatched) {
    follow_moves(matcher, unmatched);
    VEC_EACH (observed, unmatched)
        match_anchored(matcher, *observed);
    VEC_EACH (observed, unmatched) {
        if (match_of(matcher, *observed)->sites.count == 0)
            match_inlined(matcher, *observed);
    }
}

struct match *matches_find(struct race_graph *graph, struct code *code,
                           const struct findings *findings, bool is_strict) {
    struct matcher matcher = {.graph = graph, .code = code, .findings = findings};
    matcher.matches = ARENA_NEW(graph->arena, struct match, findings->observed_sites.count);
    matcher.reported_matches =
        ARENA_NEW(graph->arena, struct match, findings->reported_sites.count);
    VEC_EACH (observed, &findings->observed_sites)
        match_in_own_file(&matcher, *observed);
    observed_vec unmatched = list_unmatched(&matcher, false);
    match_in_other_files(&matcher, &unmatched);
    unmatched = list_unmatched(&matcher, true);
    match_in_other_files(&matcher, &unmatched);
    match_by_function(graph, code, &unmatched, matcher.reported_matches, is_strict);
    unmatched = list_unmatched(&matcher, false);
    match_by_function(graph, code, &unmatched, matcher.matches, is_strict);
    return matcher.matches;
}
