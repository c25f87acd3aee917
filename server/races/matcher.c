#include "server/races/matcher.h"

#include "server/races/fallback.h"
#include "server/races/inlining.h"

enum { LOST_FILES_MAX = 256 };

struct matcher {
    struct book *book;
    struct code *code;
    const struct findings *findings;
    struct match *matches;
    struct map landed; // A file and a line to the site_vec of those that landed on it.
    struct map files;  // A set: the files whose own sites have landed.
};

struct file_line {
    const struct tree_file *file;
    uint64_t line;
};

static void add_site(struct matcher *matcher, struct match *match, struct site *site,
                     enum rule rule) {
    VEC_PUSH(matcher->book->arena, &match->sites, site);
    site->is_taken = true;
    if (rule > match->rule)
        match->rule = rule;
}

static bool is_wanting(const struct matcher *matcher, const struct place *place) {
    return place_is_in_file(place) && matcher->matches[place->index].sites.count == 0;
}

// Most runs end here, with one look-up for each place and no source read.
static void match_remembered(struct matcher *matcher, const struct place *place) {
    struct match *match = &matcher->matches[place->index];
    struct digest key = place_key(place);
    VEC_EACH (site, book_find(matcher->book, BY_PLACE, digest_str(&key))) {
        if (site_is_alike(*site, place) && str_equal((*site)->spot.path, place->spot.path))
            add_site(matcher, match, *site, RULE_SAME_FILE);
    }
    match->is_remembered = match->sites.count > 0;
}

static void note_landing(struct matcher *matcher, struct site *site) {
    struct arena *arena = matcher->book->arena;
    for (uint64_t lines = site->landing.lines; lines != 0; lines &= lines - 1) {
        struct file_line key = {site->landed_in,
                                site->landing.first_line + (uint32_t)__builtin_ctzll(lines)};
        struct map_entry *entry = map_entry(arena, &matcher->landed, MAP_KEY(key));
        if (!entry->value)
            entry->value = ARENA_NEW(arena, site_vec, 1);
        site_vec *sites = entry->value;
        VEC_PUSH(arena, sites, site);
    }
}

// Two anchors on the same tokens: the line is the one's that it fits better.
static bool is_outdone(const struct site *site, const site_vec *others, const struct place *place) {
    const struct landing *own = &site->landing;
    VEC_EACH (other, others) {
        const struct landing *theirs = &(*other)->landing;
        bool overlaps = theirs->span.first < own->span.end && own->span.first < theirs->span.end;
        bool is_surer =
            theirs->fit > own->fit || (theirs->fit == own->fit && theirs->rule == RULE_SAME_FILE &&
                                       own->rule >= RULE_ALIGNED && place->is_collision);
        if (site_is_alike(*other, place) && overlaps && is_surer)
            return true;
    }
    return false;
}

static void match_landed(struct matcher *matcher, const struct place *place) {
    if (map_add(matcher->book->arena, &matcher->files, place->file->path)) {
        VEC_EACH (site, book_find(matcher->book, BY_PATH, place->file->path)) {
            if (site_land(matcher->code, *site))
                note_landing(matcher, *site);
        }
    }
    struct file_line key = {place->file, place->spot.line};
    const site_vec *sites = map_get(&matcher->landed, MAP_KEY(key));
    for (size_t i = 0; sites && i < sites->count; i++) {
        struct site *site = sites->items[i];
        if (site_is_alike(site, place) && !is_outdone(site, sites, place))
            add_site(matcher, &matcher->matches[place->index], site, site->landing.rule);
    }
}

static void follow_moves(struct matcher *matcher) {
    struct arena *arena = matcher->book->arena;
    file_vec targets = {0};
    struct map seen = {0};
    VEC_EACH (place, &matcher->findings->places) {
        if ((*place)->file && matcher->matches[(*place)->index].sites.count == 0 &&
            map_add(arena, &seen, (*place)->file->path))
            VEC_PUSH(arena, &targets, (*place)->file);
    }
    version_vec versions = {0};
    if (targets.count > 0)
        book_find_versions(matcher->book, &versions);
    seen = (struct map){0};
    VEC_EACH (version, &versions) {
        const struct tree_file *now = tree_find(matcher->code->tree, version->path);
        if ((now && str_equal(now->hash, version->hash)) || seen.entries.count >= LOST_FILES_MAX ||
            !map_add(arena, &seen, version->path))
            continue;
        VEC_EACH (site, book_find(matcher->book, BY_PATH, version->path)) {
            if (!site_follow(matcher->code, *site, &targets))
                continue;
            note_landing(matcher, *site);
            VEC_PUSH(arena, &matcher->book->moved, *site);
        }
    }
}

static void match_inlined(struct matcher *matcher, const struct place *place) {
    struct site *site = inlining_match(matcher->book, matcher->code, matcher->findings, place);
    if (site)
        add_site(matcher, &matcher->matches[place->index], site, RULE_INLINED);
}

static void for_wanting(struct matcher *matcher,
                        void (*match)(struct matcher *matcher, const struct place *place)) {
    VEC_EACH (place, &matcher->findings->places) {
        if (is_wanting(matcher, *place))
            match(matcher, *place);
    }
}

struct match *matches_find(struct book *book, struct code *code, const struct findings *findings,
                           bool is_strict) {
    struct matcher matcher = {.book = book, .code = code, .findings = findings};
    matcher.matches = ARENA_NEW(book->arena, struct match, findings->places.count);
    VEC_EACH (place, &findings->places) {
        // A deadlock that is newer than the memory may share the place.
        if (place_is_in_file(*place) && (*place)->is_collision)
            match_remembered(&matcher, *place);
    }
    for_wanting(&matcher, match_landed);
    follow_moves(&matcher);
    for_wanting(&matcher, match_landed);
    for_wanting(&matcher, match_inlined);
    fallback_match(book, code, findings, matcher.matches, is_strict);
    return matcher.matches;
}
