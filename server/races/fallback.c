#include "server/races/fallback.h"

#include "common/buffer.h"
#include "server/races/path.h"

enum { SHIFT_SEARCH_MAX = 1024 };

typedef VEC(const struct place *) place_vec;

// The unmatched places of one function that are told in the same way, and the sites they may be.
struct contest {
    struct book *book;
    struct code *code;
    struct match *matches;
    place_vec places;
    site_vec sites;
};

static bool is_in_other_file(const struct code *code, const struct site *site,
                             const struct place *place) {
    const struct spot *ours = &place->spot;
    if (ours->library.len > 0 || ours->path.len == 0 || site->spot.path.len == 0)
        return false;
    if (place->file && site->landing.rule == RULE_MOVED)
        return site->landed_in != place->file;
    if (place->file && tree_find(code->tree, site->spot.path))
        return !str_equal(ours->path, site->spot.path);
    // Without a checkout, the folders are those of whichever machine built it.
    return !str_equal(str_after_last(ours->path, '/'), str_after_last(site->spot.path, '/'));
}

static bool calls_into(const struct site *site, const struct place *place) {
    return str_equal(site->spot.callee, place->spot.callee) ||
           str_equal_fold(path_stem(function_short(site->spot.callee)), place->inlined_module);
}

static bool may_be(struct code *code, struct site *site, const struct place *place) {
    const struct spot *ours = &place->spot;
    const struct spot *theirs = &site->spot;
    bool is_lined = theirs->precision == PRECISION_LINE;
    bool is_same_file = place->file && str_equal(theirs->file_hash, place->file->hash);
    if (!str_equal(theirs->kind, ours->kind) || is_in_other_file(code, site, place) ||
        (site->is_taken && place->is_collision &&
         !(is_lined && ours->precision == PRECISION_FUNCTION)))
        return false;
    if (ours->precision != PRECISION_LINE) {
        // Only the inlined call that hides the line can be the site.
        if (ours->precision == PRECISION_INLINED && is_lined && !calls_into(site, place))
            return false;
        // Two functions of one name that the source tells apart.
        if (ours->line > 0 && place->file && site_land(code, site) &&
            site_landed_definition(code, site).first_line != ours->line)
            return false;
        return !is_lined || !site_is_lost(code, site);
    }
    if (is_lined)
        return !is_same_file && (site->anchor.tokens.len == 0 || !place_has_source(code, place));
    return theirs->precision == PRECISION_FUNCTION || is_same_file;
}

// Whether the site's function has become the place's, by a new name or in a new file.
static bool has_become(struct code *code, struct site *site, const struct place *place) {
    if (!site_land(code, site) || site->landed_in != place->file)
        return false;
    struct definition around = site_landed_definition(code, site);
    bool is_named_so = place->bare.len > 0 && str_equal(around.name, place->bare);
    struct str old_name = str_after_last(site->spot.function, '.');
    if (str_equal(old_name, site->anchor.definition))
        return is_named_so;
    // A closure, or a local function, whose new name stands in the definition instead of the old.
    const struct source *source = code_source(code, place->file);
    return str_equal(old_name, str_after_last(place->spot.function, '.')) ||
           (!is_named_so && !str_equal(old_name, STR("fun")) &&
            source_mentions(source, &around, place->bare) &&
            !source_mentions(source, &around, old_name));
}

static void add_others(struct contest *contest, const site_vec *sites, bool is_nameless) {
    const struct place *place = contest->places.items[0];
    VEC_EACH (site, sites) {
        if (!function_equal((*site)->spot.function, place->spot.function) &&
            (is_nameless || has_become(contest->code, *site, place)) &&
            may_be(contest->code, *site, place))
            VEC_PUSH(contest->book->arena, &contest->sites, *site);
    }
}

static void find_sites(struct contest *contest) {
    const struct place *place = contest->places.items[0];
    struct str function = place->spot.function;
    VEC_EACH (site, book_find(contest->book, BY_FUNCTION, function_short(function))) {
        if (function_equal((*site)->spot.function, function) && may_be(contest->code, *site, place))
            VEC_PUSH(contest->book->arena, &contest->sites, *site);
    }
    bool is_nameless = place->spot.inlined_into.len > 0 && place->bare.len == 0;
    if (is_nameless || (place->file && place->spot.precision != PRECISION_LINE))
        add_others(contest, book_find(contest->book, BY_PATH, place->spot.path), is_nameless);
    if (place->file && place->spot.precision != PRECISION_LINE)
        add_others(contest, &contest->book->moved, false);
}

// A live, known site is the likeliest; within each rank, sites stand in the order of the file, as
// the compiler's stamps do.
static int rank(const struct site *site) {
    bool is_known =
        site->cover.is_accepted || site->cover.is_shown || site->cover.ignored_until > 0;
    return 2 * !is_known + site->race->was_fixed;
}

static int compare_sites(const void *a, const void *b) {
    const struct site *left = *(struct site *const *)a;
    const struct site *right = *(struct site *const *)b;
    if (rank(left) != rank(right))
        return rank(left) - rank(right);
    if (left->spot.line != right->spot.line)
        return left->spot.line < right->spot.line ? -1 : 1;
    return (left->id > right->id) - (left->id < right->id);
}

static struct match *assign(struct contest *contest, const struct place *place, struct site *site) {
    struct match *match = &contest->matches[place->index];
    VEC_PUSH(contest->book->arena, &match->sites, site);
    match->rule = RULE_FUNCTION;
    match->is_same_line |= place->spot.line > 0 && place->spot.line == site->spot.line;
    return match;
}

static struct site **site_at_line(const struct contest *contest, int64_t line) {
    VEC_EACH (site, &contest->sites) {
        if (*site && (*site)->spot.precision == PRECISION_LINE && (*site)->spot.line == line)
            return site;
    }
    return NULL;
}

// An edit above a function moves all of its lines alike. Finds the shift that explains most.
static int64_t find_shift(const struct contest *contest) {
    int64_t best = 0;
    size_t best_count = 0;
    if (contest->places.count * contest->sites.count > SHIFT_SEARCH_MAX)
        return 0;
    VEC_EACH (place, &contest->places) {
        VEC_EACH (site, &contest->sites) {
            int64_t shift = (int64_t)(*site)->spot.line - (*place)->spot.line;
            size_t count = 0;
            VEC_EACH (other, &contest->places)
                count += site_at_line(contest, (*other)->spot.line + shift) != NULL;
            if (count > best_count || (count == best_count && shift * shift < best * best)) {
                best = shift;
                best_count = count;
            }
        }
    }
    return best;
}

static void assign_by_line(struct contest *contest) {
    int64_t shift = find_shift(contest);
    VEC_EACH (place, &contest->places) {
        struct site **site = site_at_line(contest, (*place)->spot.line + shift);
        if (site) {
            assign(contest, *place, *site);
            *site = NULL;
        }
    }
}

// All lines of a function are the site of a build that had none.
static struct site *site_of_symbol(const struct contest *contest, const struct place *place) {
    VEC_EACH (other, &contest->places) {
        const site_vec *sites = &contest->matches[(*other)->index].sites;
        if (sites->count > 0 && sites->items[0]->spot.precision != PRECISION_LINE &&
            str_equal((*other)->symbol, place->symbol))
            return sites->items[0];
    }
    return NULL;
}

static void assign_in_order(struct contest *contest) {
    match_vec *rivals = ARENA_NEW(contest->book->arena, match_vec, 1);
    size_t next = 0;
    VEC_EACH (place, &contest->places) {
        struct match *match = &contest->matches[(*place)->index];
        if (match->sites.count > 0)
            continue;
        struct site *site = site_of_symbol(contest, *place);
        while (!site && next < contest->sites.count)
            site = contest->sites.items[next++];
        if (site)
            assign(contest, *place, site)->rivals = rivals;
        VEC_PUSH(contest->book->arena, rivals, match);
    }
}

// Each deadlock has sites of its own, so a place may be any that stand at its line; failing
// that, any of its function that no other place stands at.
static void assign_all(struct contest *contest) {
    const site_vec *sites = &contest->sites;
    bool *is_claimed = ARENA_NEW(contest->book->arena, bool, sites->count);
    bool has_lines = contest->places.items[0]->spot.precision == PRECISION_LINE;
    int64_t shift = has_lines ? find_shift(contest) : 0;
    VEC_EACH (place, &contest->places) {
        for (size_t i = 0; has_lines && i < sites->count; i++) {
            const struct spot *spot = &sites->items[i]->spot;
            if (spot->precision == PRECISION_LINE && spot->line == (*place)->spot.line + shift) {
                assign(contest, *place, sites->items[i]);
                is_claimed[i] = true;
            }
        }
    }
    VEC_EACH (place, &contest->places) {
        bool is_placed = contest->matches[(*place)->index].sites.count > 0;
        for (size_t i = 0; !is_placed && i < sites->count; i++) {
            if (!is_claimed[i])
                assign(contest, *place, sites->items[i]);
        }
    }
}

static void settle(struct contest *contest) {
    const struct place *first = contest->places.items[0];
    find_sites(contest);
    if (contest->sites.count == 0)
        return;
    VEC_EACH (site, &contest->sites)
        book_open_race(contest->book, (*site)->race);
    VEC_SORT(&contest->sites, compare_sites);
    if (!first->is_collision) {
        assign_all(contest);
        return;
    }
    if (first->spot.precision == PRECISION_LINE)
        assign_by_line(contest);
    assign_in_order(contest);
}

void fallback_match(struct book *book, struct code *code, const struct findings *findings,
                    struct match *matches, bool is_strict) {
    SCOPED(arena_release) struct arena scratch = {0};
    struct map contests = {0};
    SCOPED(buffer_release) struct buffer key = {0};
    VEC_EACH (each, &findings->places) {
        const struct place *place = *each;
        const struct spot *spot = &place->spot;
        if (matches[place->index].sites.count > 0)
            continue;
        bool has_source = place_has_source(code, place);
        if (is_strict && has_source)
            continue;
        buffer_resize(&key, 0);
        buffer_format(&key, "%d %d %u %.*s\t%.*s\t%.*s", spot->precision, has_source,
                      spot->precision != PRECISION_LINE && place->file ? spot->line : 0,
                      STR_ARG(spot->kind), STR_ARG(spot->function),
                      STR_ARG(spot->library.len > 0 ? spot->library : spot->path));
        struct map_entry *entry = map_entry(&scratch, &contests, buffer_str(&key));
        if (!entry->value) {
            entry->value = ARENA_NEW(&scratch, struct contest, 1);
            *(struct contest *)entry->value =
                (struct contest){.book = book, .code = code, .matches = matches};
        }
        struct contest *contest = entry->value;
        VEC_PUSH(&scratch, &contest->places, place);
    }
    MAP_EACH (entry, &contests)
        settle(entry->value);
}
