#include "server/judge/follow.h"

#include "common/path.h"
#include "server/judge/foreign_rename.h"
#include "server/source/access_anchor.h"
#include "server/source/access_match.h"
#include "server/source/lexer.h"
#include "server/source/path.h"
#include "server/source/spelling.h"

static struct anchor_match find_anchor(struct code *code, const struct site *site,
                                       const struct tree_file *file) {
    const struct location *location = &site->location;
    struct source *source = site->anchor.tokens.len > 0 ? code_source(code, file) : NULL;
    bool is_other_file = !str_equal(file->path, location->path);
    if (!source)
        return (struct anchor_match){0};
    if (site->anchor.data.len == 0)
        return anchor_find(&site->anchor, source, is_other_file);
    struct access_search search = {.is_other_file = is_other_file};
    if (str_equal(file->hash, location->file_hash))
        search = (struct access_search){is_other_file, location->line, location->column};
    struct anchor_match found = access_find(code->arena, &site->anchor, source, search);
    return found.has_foreign_name && !foreign_rename_holds(code, site, found.access->key)
               ? (struct anchor_match){0}
               : found;
}

bool site_locate(struct code *code, struct site *site) {
    if (site->matched_in)
        return site->anchor_match.method != MATCH_NONE;
    const struct tree_file *file = tree_find(code->tree, site->location.path);
    if (!file || site->location.library.len > 0)
        return false;
    site->matched_in = file;
    site->anchor_match = find_anchor(code, site, file);
    if (str_equal(file->hash, site->location.file_hash) && site->location.line > 0) {
        if (!anchor_match_has_line(&site->anchor_match, site->location.line))
            site->anchor_match =
                (struct anchor_match){.first_line = site->location.line, .lines = 1, .fit = 100};
        site->anchor_match.method = MATCH_SAME_FILE;
    }
    return site->anchor_match.method != MATCH_NONE;
}

struct definition site_matched_definition(struct code *code, const struct site *site) {
    const struct source *source = code_source(code, site->matched_in);
    const struct definition *around =
        source ? source_definition_at(source, site->anchor_match.first_line) : NULL;
    return around ? *around : (struct definition){0};
}

bool site_is_lost(struct code *code, struct site *site) {
    if (!code->tree || site->location.library.len > 0 || site->location.file_hash.len == 0 ||
        site_locate(code, site))
        return false;
    const struct tree_file *file = tree_find(code->tree, site->location.path);
    return !file || (site->anchor.tokens.len > 0 && code_source(code, file));
}

// A function that is still in the old file was edited, and its like elsewhere is a copy, unless
// what is left only passes the call on.
static bool has_left(const struct source *old, const struct site *site,
                     const struct tree_file *target) {
    size_t count = 0;
    const struct definition *home = source_definition_named(old, site->anchor.definition, &count);
    return !home || source_mentions(old, home, path_stem(target->path));
}

// 0 if the site cannot have moved to `file`.
static int rate_move(struct code *code, const struct site *site, const struct tree_file *file,
                     struct anchor_match *anchor_match) {
    const struct tree *then = code_tree(code, site->tree);
    const struct source *old = code_source(code, tree_find(code->tree, site->location.path));
    if (str_equal(file->path, site->location.path) || tree_has_same(then, file) ||
        source_is_ocaml(file->path) != source_is_ocaml(site->location.path) ||
        (old && !has_left(old, site, file)))
        return 0;
    const struct source *source = code_source(code, file);
    *anchor_match = find_anchor(code, site, file);
    if (anchor_match->method == MATCH_NONE)
        return 0;
    const struct definition *around = source_definition_of(source, anchor_match->span.first);
    bool has_same_name = around && str_equal(around->name, site->anchor.definition);
    bool is_renamed_file = !old && !tree_find(then, file->path);
    if (!is_renamed_file && !has_same_name)
        return 0;
    return 2 * anchor_match->fit + anchor_match->context;
}

// Takes a file only if it rates above `best`. Gives the best rating.
static int follow_into(struct code *code, struct site *site, const str_vec *paths, int best) {
    VEC_EACH (path, paths) {
        const struct tree_file *file = tree_find(code->tree, *path);
        struct anchor_match anchor_match;
        int score = file ? rate_move(code, site, file, &anchor_match) : 0;
        if (score > best) {
            best = score;
            site->anchor_match = anchor_match;
            site->anchor_match.method = MATCH_MOVED;
            site->matched_in = file;
        }
    }
    return best;
}

bool site_follow(struct code *code, struct site *site, struct move_targets *targets) {
    if (site->anchor.tokens.len == 0 || !site_is_lost(code, site))
        return false;
    str_vec likely = move_targets_likely(targets, site);
    int best = follow_into(code, site, &likely, 0);
    bool is_sure = best > 0 && site->anchor_match.fit == 100;
    if (!is_sure && move_targets_may_try_all(targets))
        best = follow_into(code, site, &targets->paths, best);
    return best > 0;
}

static void move_anchor(struct code *code, struct site *site, const struct tree_file *file,
                        struct anchor anchor) {
    site->anchor = anchor;
    site->location.path = file->path;
    site->location.file_hash = file->hash;
    site->tree = code->tree_id;
    site->is_changed = true;
}

void site_anchor(struct code *code, struct site *site, const struct tree_file *file,
                 const struct access *access) {
    struct source *source = site->location.line > 0 ? code_source(code, file) : NULL;
    struct span span = source ? anchor_line_span(source, site->location.line) : (struct span){0};
    const struct anchor_match *found = &site->anchor_match;
    if (access)
        move_anchor(code, site, file,
                    access_anchor_make(code->arena, source, access,
                                       found->access == access ? found->split_read : NULL));
    else if (span.end > span.first)
        move_anchor(code, site, file, anchor_make(code->arena, source, span));
}

struct reported site_reported_lines(struct code *code, const struct site *site) {
    struct reported reported = reported_read(site->location.reported);
    if (site->anchor_match.method == MATCH_SAME_FILE)
        return reported;
    return reported_follow(&reported, code_source(code, site->matched_in),
                           site->anchor_match.span.first);
}

// The match's tokens. Where lines were put between them, only those of `line`.
static struct span matched_span(const struct source *source,
                                const struct anchor_match *anchor_match, uint32_t line) {
    struct span span = anchor_match->span;
    for (uint32_t at = span.first; at < span.end; at++) {
        if (!anchor_match_has_line(anchor_match, source->tokens.items[at].line))
            return anchor_line_span(source, line);
    }
    if (anchor_match->fit < 100) { // What an edit added belongs to the line now.
        span.first = anchor_line_span(source, anchor_match->first_line).first;
        uint32_t end = anchor_line_span(source, source->tokens.items[span.end - 1].line).end;
        span.end = end > span.end ? end : span.end;
    }
    return span;
}

bool site_has_grown(struct code *code, const struct site *site) {
    const struct source *source = code_source(code, site->matched_in);
    struct span span = site->anchor_match.span;
    // An access that has become a call of another class has not matched at all.
    if (!source || span.end == span.first || site->anchor_match.access)
        return false;
    if (site->anchor_match.fit < 100)
        span.first = anchor_line_span(source, site->anchor_match.first_line).first;
    int gained = 0;
    for (uint32_t at = span.first; at < span.end; at++)
        gained += source->words.items[source->tokens.items[at].word].is_name;
    struct str tokens = site->anchor.tokens;
    for (struct str text; str_next(&tokens, ' ', &text);)
        gained -= lexer_is_name(source->is_ocaml, text);
    return gained > 0;
}

void site_refresh(struct code *code, struct site *site, uint32_t line) {
    const struct anchor_match *anchor_match = &site->anchor_match;
    if (anchor_match->method == MATCH_NONE || anchor_match->method == MATCH_SAME_FILE)
        return;
    // A formatter breaks a line before its body, so the last line is the likeliest access.
    uint32_t last_line =
        anchor_match->first_line + 63 - (uint32_t)__builtin_clzll(anchor_match->lines);
    if (line == 0)
        line = site->location.precision == PRECISION_LINE ? last_line : anchor_match->first_line;
    struct str old_name = site->anchor.definition;
    struct source *source = code_source(code, site->matched_in);
    const struct access *access = anchor_match->access;
    struct reported reported = site_reported_lines(code, site);
    site->location.reported = reported_write(code->arena, &reported);
    site->location.line = access ? anchor_match->first_line : line;
    if (access) {
        site->location.column = span_extent(source, access->expression).column;
        site->location.expression = span_spelling(code->arena, source, access->expression);
        site->location.data = span_spelling(code->arena, source, access->data);
        site_anchor(code, site, site->matched_in, access);
    } else {
        move_anchor(code, site, site->matched_in,
                    anchor_make(code->arena, source, matched_span(source, anchor_match, line)));
    }
    struct str prefix = site->location.function;
    if (old_name.len > 0 && site->anchor.definition.len > 0 && str_eat_end(&prefix, old_name) &&
        (prefix.len == 0 || str_ends(prefix, STR(".")) || str_ends(prefix, STR(":"))))
        site->location.function = arena_format(code->arena, "%.*s%.*s", STR_ARG(prefix),
                                               STR_ARG(site->anchor.definition));
}
