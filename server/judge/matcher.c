#include "server/judge/matcher.h"

#include "server/judge/inlining.h"
#include "server/judge/match_by_function.h"

enum { LOST_FILES_MAX = 256 };

struct matcher {
    struct race_graph *graph;
    struct code *code;
    const struct findings *findings;
    struct match *matches;
    struct map anchored_at; // A file and a line to the site_vec of those that matched on it.
    struct map files;       // A set: the files whose own sites have matched.
};

struct file_line {
    const struct tree_file *file;
    uint64_t line;
};

static void add_site(struct matcher *matcher, struct match *match, struct site *site,
                     enum match_method method) {
    VEC_PUSH(matcher->graph->arena, &match->sites, site);
    site->is_taken = true;
    if (method > match->method)
        match->method = method;
}

static bool is_wanting(const struct matcher *matcher, const struct observed_site *observed) {
    return observed_is_in_file(observed) && matcher->matches[observed->index].sites.count == 0;
}

// Most runs end here, with one look-up for each observed site and no source read.
static void match_remembered(struct matcher *matcher, const struct observed_site *observed) {
    struct match *match = &matcher->matches[observed->index];
    struct digest key = position_key(observed);
    VEC_EACH (site, graph_find(matcher->graph, BY_POSITION, digest_str(&key))) {
        if (site_is_alike(*site, observed) &&
            str_equal((*site)->location.path, observed->location.path))
            add_site(matcher, match, *site, MATCH_SAME_FILE);
    }
    match->is_remembered = match->sites.count > 0;
}

static void note_anchor_match(struct matcher *matcher, struct site *site) {
    struct arena *arena = matcher->graph->arena;
    for (uint64_t lines = site->anchor_match.lines; lines != 0; lines &= lines - 1) {
        struct file_line key = {site->matched_in,
                                site->anchor_match.first_line + (uint32_t)__builtin_ctzll(lines)};
        struct map_entry *entry = map_entry(arena, &matcher->anchored_at, MAP_KEY(key));
        if (!entry->value)
            entry->value = ARENA_NEW(arena, site_vec, 1);
        site_vec *sites = entry->value;
        VEC_PUSH(arena, sites, site);
    }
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
        if (site_is_alike(*other, observed) && overlaps && is_surer)
            return true;
    }
    return false;
}

static void match_anchored(struct matcher *matcher, const struct observed_site *observed) {
    if (map_add(matcher->graph->arena, &matcher->files, observed->file->path)) {
        VEC_EACH (site, graph_find(matcher->graph, BY_PATH, observed->file->path)) {
            if (site_locate(matcher->code, *site))
                note_anchor_match(matcher, *site);
        }
    }
    struct file_line key = {observed->file, observed->location.line};
    const site_vec *sites = map_get(&matcher->anchored_at, MAP_KEY(key));
    for (size_t i = 0; sites && i < sites->count; i++) {
        struct site *site = sites->items[i];
        if (site_is_alike(site, observed) && !is_outdone(site, sites, observed))
            add_site(matcher, &matcher->matches[observed->index], site, site->anchor_match.method);
    }
}

static void follow_moves(struct matcher *matcher) {
    struct arena *arena = matcher->graph->arena;
    file_vec targets = {0};
    struct map seen = {0};
    VEC_EACH (observed, &matcher->findings->observed_sites) {
        if ((*observed)->file && matcher->matches[(*observed)->index].sites.count == 0 &&
            map_add(arena, &seen, (*observed)->file->path))
            VEC_PUSH(arena, &targets, (*observed)->file);
    }
    version_vec versions = {0};
    if (targets.count > 0)
        graph_find_versions(matcher->graph, &versions);
    seen = (struct map){0};
    VEC_EACH (version, &versions) {
        const struct tree_file *now = tree_find(matcher->code->tree, version->path);
        if ((now && str_equal(now->hash, version->hash)) || seen.entries.count >= LOST_FILES_MAX ||
            !map_add(arena, &seen, version->path))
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
    struct site *site = inlining_match(matcher->graph, matcher->code, matcher->findings, observed);
    if (site)
        add_site(matcher, &matcher->matches[observed->index], site, MATCH_INLINED);
}

static void for_wanting(struct matcher *matcher,
                        void (*match)(struct matcher *matcher,
                                      const struct observed_site *observed)) {
    VEC_EACH (observed, &matcher->findings->observed_sites) {
        if (is_wanting(matcher, *observed))
            match(matcher, *observed);
    }
}

struct match *matches_find(struct race_graph *graph, struct code *code,
                           const struct findings *findings, bool is_strict) {
    struct matcher matcher = {.graph = graph, .code = code, .findings = findings};
    matcher.matches = ARENA_NEW(graph->arena, struct match, findings->observed_sites.count);
    VEC_EACH (observed, &findings->observed_sites) {
        // A deadlock that is newer than the memory may share the observed site.
        if (observed_is_in_file(*observed) && (*observed)->is_collision)
            match_remembered(&matcher, *observed);
    }
    for_wanting(&matcher, match_anchored);
    follow_moves(&matcher);
    for_wanting(&matcher, match_anchored);
    for_wanting(&matcher, match_inlined);
    match_by_function(graph, code, findings, matcher.matches, is_strict);
    return matcher.matches;
}
