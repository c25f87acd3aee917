#include "server/judge/ocaml_access.h"

#include "common/path.h"
#include "server/judge/library_call.h"
#include "server/judge/system_frames.h"
#include "server/source/access_scan.h"
#include "server/source/ocaml_accesses.h"
#include "server/source/ocaml_calls.h"
#include "server/source/path.h"

struct finder {
    const struct access_query *query;
    struct arena *scratch;
    const struct attribution *attribution;
    const struct frame_rows *rows;
    bool is_plain;             // The frame loaded or stored, or had the runtime store.
    struct sought_call callee; // Otherwise.
    const struct tree_file *file;
    const struct source *source;
};

static bool open_file(struct finder *finder, const struct tree_file *file) {
    struct source *source = code_source(finder->query->code, file);
    if (source)
        accesses_of(finder->query->code->arena, source);
    finder->file = file;
    finder->source = source;
    return source;
}

static struct true_access result(const struct finder *finder, const struct access *access) {
    return true_access_at(finder->query->code, finder->file, access->expression, access);
}

static bool has_hint(const struct finder *finder, const struct access *access) {
    return access->key.len > 0 && str_equal(key_last(access->key), key_last(finder->query->hint));
}

static enum field_kind kind_of(const struct finder *finder, const struct access *access) {
    bool is_field = access->form != ACCESS_CALL && source_is_name(finder->source, access->sign);
    return is_field ? ocaml_field_kind(finder->source, source_text(finder->source, access->sign))
                    : FIELD_MUTABLE;
}

// How likely the access is a plain one that the frame made; 0 if it cannot be.
static int rate_plain(const struct finder *finder, const struct access *access) {
    const struct source *source = finder->source;
    // The runtime reads what it is about to overwrite, and a bound is read before a store.
    bool writes = finder->query->is_write || finder->query->site > 0;
    if (access->form == ACCESS_CALL && !ocaml_may_be_primitive(source_text(source, access->sign)))
        return 0;
    if (access->form == ACCESS_READ || access->form == ACCESS_PATTERN) {
        if (writes || kind_of(finder, access) == FIELD_IMMUTABLE)
            return 0;
        bool is_sure = access->form == ACCESS_READ || kind_of(finder, access) == FIELD_MUTABLE;
        return 2 + is_sure + 4 * has_hint(finder, access);
    }
    bool only_writes = access->form == ACCESS_WRITE && !writes;
    return (only_writes ? 1 : 3) + 4 * has_hint(finder, access);
}

// Of those that start at one token the longest counts. Others that are as likely leave it open.
static const struct access *choose_plain(const struct finder *finder, struct span span) {
    struct access_range candidates = accesses_in(finder->source->accesses, span);
    const struct access *best = NULL;
    int best_score = 0;
    bool is_tied = false;
    for (size_t i = 0; i < candidates.count; i++) {
        const struct access *access = &candidates.items[i];
        int score = rate_plain(finder, access);
        if (score > best_score) {
            best = access;
            best_score = score;
            is_tied = false;
        } else if (best && score == best_score && access->whole != best->whole) {
            is_tied |= access->form == ACCESS_PATTERN ||
                       access->expression.first != best->expression.first;
        }
    }
    return is_tied ? NULL : best;
}

// An expression's position is that of the brackets around it.
static struct span starts_at(const struct finder *finder, uint32_t token) {
    const uint32_t *partners = finder->source->accesses->partners;
    uint32_t inner = token;
    while (source_is(finder->source, inner, "( begin") &&
           !source_is(finder->source, partners[inner] + 1, ". <- :="))
        inner++;
    return (struct span){inner, inner + 1};
}

static const struct access *plain_at(const struct finder *finder, uint32_t token) {
    struct span start = starts_at(finder, token);
    const struct access *found = choose_plain(finder, start);
    struct access_range here = accesses_in(finder->source->accesses, start);
    const struct definition *around = source_definition_of(finder->source, token);
    bool is_pattern = here.count > 0 ? here.items->form == ACCESS_PATTERN
                                     : source_is(finder->source, token - 1, "| with function");
    if (!is_pattern || !around || (found && has_hint(finder, found)))
        return found;
    // A match reads the fields of all its cases at the first one's position.
    struct access_range later =
        accesses_in(finder->source->accesses, (struct span){token, around->end_token});
    for (size_t i = 0; i < later.count; i++) {
        if (later.items[i].form == ACCESS_PATTERN && has_hint(finder, &later.items[i]))
            return &later.items[i];
    }
    return found;
}

// The token that a row of the function's own file starts, or NO_TOKEN.
static uint32_t token_of(const struct finder *finder, struct line_row row) {
    bool is_at_start = false;
    uint32_t token = token_at_column(finder->source, row.line, row.column, &is_at_start);
    return is_at_start ? token : NO_TOKEN;
}

static uint32_t end_of(const struct finder *finder, uint32_t token) {
    return ocaml_expression_end(finder->source, finder->source->accesses, token);
}

static struct span whole(const struct definition *definition) {
    return definition ? (struct span){definition->first_token, definition->end_token}
                      : (struct span){0};
}

enum { WINDOW_COUNT = 3 };

// Where an access without a position of the project's can be, the likeliest first. Arguments run
// before the call that they stand in, so the row after it may be of an expression around it.
static void find_windows(const struct finder *finder, struct span windows[WINDOW_COUNT]) {
    const struct source *source = finder->source;
    uint32_t before = token_of(finder, finder->rows->before);
    uint32_t after = token_of(finder, finder->rows->after);
    const struct definition *first = source_definition_of(source, before);
    const struct definition *last = source_definition_of(source, after);
    windows[0] = windows[1] = (struct span){0};
    if (first && first == last) {
        uint32_t end = end_of(finder, after);
        windows[0] =
            (struct span){before < after ? before : after, end > before ? end : before + 1};
    } else {
        windows[0] = first ? (struct span){before, first->end_token} : windows[0];
        windows[1] = last ? (struct span){last->first_token, end_of(finder, after)} : windows[1];
    }
    windows[2] = whole(source_definition_of(source, token_of(finder, finder->rows->first)));
}

// A load whose value is dropped is compiled away, and the row after TSan's call is then another's.
static const struct access *find_dropped_read(const struct finder *finder, struct span window) {
    const struct source *source = finder->source;
    struct access_range candidates = accesses_in(source->accesses, window);
    const struct access *found = NULL;
    for (size_t i = 0; i < candidates.count; i++) {
        const struct access *access = &candidates.items[i];
        uint32_t before = access->expression.first - 1;
        while (source_is(source, before, "( @@"))
            before--;
        bool is_dropped =
            source_is(source, before, "ignore") ||
            (source_is(source, before, "=") && source_text(source, before - 1).len > 0 &&
             source_text(source, before - 1).ptr[0] == '_');
        if (is_dropped && access->form != ACCESS_WRITE && rate_plain(finder, access) > 0 &&
            (!found || (has_hint(finder, access) && !has_hint(finder, found))))
            found = access;
    }
    return found;
}

static struct true_access find_plain_between(const struct finder *finder) {
    struct span windows[WINDOW_COUNT];
    find_windows(finder, windows);
    for (size_t i = 0; i < WINDOW_COUNT; i++) {
        const struct access *access =
            finder->query->is_write ? NULL : find_dropped_read(finder, windows[i]);
        access = access ? access : choose_plain(finder, windows[i]);
        if (access)
            return result(finder, access);
    }
    return (struct true_access){0};
}

static struct true_access call_result(const struct finder *finder, const struct sought_call *sought,
                                      const struct found_call *found) {
    struct true_access access =
        true_access_at(finder->query->code, found->file, found->call->expression,
                       sought->holds_data ? found->call : NULL);
    access.is_in_tail_callee =
        !sought->was_inlined &&
        (found->file != finder->file || found->via != found->call->expression.first);
    return access;
}

// NULL unless just one has the data that the report's other side names.
static const struct found_call *hinted_call(const struct finder *finder,
                                            const found_call_vec *calls) {
    const struct found_call *hinted = NULL;
    VEC_EACH (found, calls) {
        if (has_hint(finder, found->call) && hinted)
            return NULL;
        hinted = has_hint(finder, found->call) ? found : hinted;
    }
    return hinted;
}

// Statements run in the order of the text, and arguments from the last to the first.
static bool runs_in_order(const struct finder *finder, const found_call_vec *calls) {
    for (uint32_t at = calls->items[0].via; at < calls->items[1].via; at++) {
        if (source_is(finder->source, at, "; in then else do && || ->"))
            return true;
    }
    return false;
}

// The function is inlined once for each call between the two rows.
static const struct found_call *choose_inlined(const struct finder *finder, found_call_vec calls) {
    const struct frame_rows *rows = finder->rows;
    const struct found_call *hinted = calls.count == 1 ? calls.items : hinted_call(finder, &calls);
    if (hinted)
        return hinted;
    // The arguments of the call at the row before have run already.
    uint32_t before = token_of(finder, rows->before);
    struct access_range done =
        before == NO_TOKEN ? (struct access_range){0}
                           : accesses_in(finder->source->accesses, starts_at(finder, before));
    while (calls.count > 1 && done.count > 0 && calls.items->via > before &&
           span_holds(done.items->expression, calls.items->via))
        calls = (found_call_vec){calls.items + 1, calls.count - 1, 0};
    if (calls.count == 1 || rows->like_count == 0 || rows->like_count % calls.count != 0)
        return calls.count == 1 ? calls.items : NULL;
    size_t index = rows->like_index * calls.count / rows->like_count % calls.count;
    return &calls.items[runs_in_order(finder, &calls) ? index : calls.count - 1 - index];
}

static struct sought_call call_of(struct str module, struct str function, bool is_stdlib) {
    bool holds_data = is_stdlib && ocaml_module_holds_data(module);
    str_eat(&module, STR("Camlinternal"));
    return (struct sought_call){module, function, holds_data, false};
}

// "caml_array_blit" is `Array.blit`, and "caml_blit_bytes" is `Bytes.blit`.
static struct sought_call runtime_call_of(struct str function) {
    static const char *const modules[][2] = {
        {"array", "Array"}, {"bytes", "Bytes"},   {"string", "String"},
        {"weak", "Weak"},   {"atomic", "Atomic"}, {"_ba_", "Array1"},
    };
    for (size_t i = 0; i < COUNT(modules); i++) {
        if (str_starts(function, STR("caml_")) && str_contains(function, str_from(modules[i][0])))
            return (struct sought_call){str_from(modules[i][1]), str_after_last(function, '_'),
                                        true, false};
    }
    return (struct sought_call){.function = str_after_last(function, '_')};
}

static struct true_access find_inlined_call(const struct finder *finder) {
    const struct frame_rows *rows = finder->rows;
    struct name name = name_parse(finder->scratch, rows->inlined);
    // The assembler puts the project's own folder before an inlined file's name.
    struct str file = str_after_last(rows->access.file, '/');
    struct sought_call sought =
        name.unit.len > 0
            ? call_of(str_after_last(name.unit, '.'), name.bare, unit_is_stdlib(name.unit))
            : call_of(path_module(finder->scratch, file), STR(""), path_is_stdlib(file));
    sought.was_inlined = true;
    struct span windows[WINDOW_COUNT];
    find_windows(finder, windows);
    for (size_t i = 0; i < WINDOW_COUNT; i++) {
        found_call_vec calls =
            library_calls_find(finder->scratch, finder->query, &sought, finder->file, windows[i]);
        const struct found_call *found = calls.count > 0 ? choose_inlined(finder, calls) : NULL;
        struct true_access access =
            found ? call_result(finder, &sought, found) : (struct true_access){0};
        access.inlined_symbol = rows->inlined;
        if (calls.count > 0)
            return access;
    }
    return (struct true_access){0};
}

// The row is at the call, or at the start of a pipeline or a call of an iterator that holds it.
static struct true_access find_call_at(const struct finder *finder, uint32_t token) {
    uint32_t start = starts_at(finder, token).first;
    struct access_range here =
        accesses_in(finder->source->accesses, (struct span){start, start + 1});
    bool is_call = here.count > 0 && here.items->form == ACCESS_CALL &&
                   !source_is(finder->source, here.items->expression.end, "|> @@");
    struct span span =
        is_call ? here.items->expression : (struct span){start, end_of(finder, start)};
    found_call_vec all =
        library_calls_find(finder->scratch, finder->query, &finder->callee, finder->file, span);
    found_call_vec own = {0};
    found_call_vec inner = {0};
    VEC_EACH (found, &all) {
        if (found->via >= start)
            VEC_PUSH(finder->scratch, found->via == start ? &own : &inner, *found);
    }
    const found_call_vec *calls = own.count > 0 ? &own : &inner;
    const struct found_call *found = calls->count == 1 ? calls->items : hinted_call(finder, calls);
    return found ? call_result(finder, &finder->callee, found)
                 : true_access_at(finder->query->code, finder->file, span, NULL);
}

static struct true_access find_plain_at(const struct finder *finder, uint32_t token) {
    const struct access *access = plain_at(finder, token);
    bool is_read = !finder->query->is_write && finder->query->site == 0;
    if (is_read && !(access && has_hint(finder, access)) &&
        finder->attribution->at_access->line > 0 && !finder->attribution->at_access->is_inlined) {
        uint32_t before = token_of(finder, finder->rows->before);
        struct span window = {before < token ? before : token,
                              access ? token : end_of(finder, token)};
        const struct access *dropped = find_dropped_read(finder, window);
        bool is_sure = access && kind_of(finder, access) == FIELD_MUTABLE;
        access = dropped && !is_sure ? dropped : access;
    }
    if (access)
        return result(finder, access);
    // A pattern, or code that a ppx made.
    uint32_t partner = finder->source->accesses->partners[token];
    struct span span = {token, partner > token ? partner + 1 : end_of(finder, token)};
    return true_access_at(finder->query->code, finder->file, span, NULL);
}

// A preprocessor has moved the columns of the line, or without line directives all lines.
static struct true_access find_displaced(const struct finder *finder, uint32_t line) {
    const struct source *source = finder->source;
    size_t count = 0;
    const struct definition *named =
        source_definition_named(source, finder->attribution->name.bare, &count);
    struct span windows[] = {{source_line_start(source, line), source_line_start(source, line + 1)},
                             whole(count == 1 ? named : NULL)};
    for (size_t i = line == 0; i < COUNT(windows); i++) {
        if (finder->is_plain && choose_plain(finder, windows[i]))
            return result(finder, choose_plain(finder, windows[i]));
        found_call_vec calls = finder->is_plain
                                   ? (found_call_vec){0}
                                   : library_calls_find(finder->scratch, finder->query,
                                                        &finder->callee, finder->file, windows[i]);
        if (calls.count == 1)
            return call_result(finder, &finder->callee, calls.items);
    }
    return (struct true_access){0};
}

static struct true_access find_at_row(struct finder *finder, const struct attribution *at) {
    struct line_row row = finder->rows->access;
    if (!open_file(finder, at->file))
        return (struct true_access){
            .extent = {.line = row.line, .column = row.column}, .path = at->path, .file = at->file};
    if (!attribution_holds_line(finder->query->code, at))
        return find_displaced(finder, 0);
    uint32_t token = token_of(finder, row);
    struct true_access found = {0};
    if (token != NO_TOKEN)
        found = finder->is_plain ? find_plain_at(finder, token) : find_call_at(finder, token);
    if (found.access || (found.extent.line > 0 && !at->is_preprocessed))
        return found;
    struct true_access displaced = find_displaced(finder, row.line);
    return displaced.extent.line > 0 ? displaced : found;
}

// The outermost of the library's functions that touches its argument, or else the one called.
static void find_callee(struct finder *finder) {
    const struct access_query *query = finder->query;
    finder->is_plain = true;
    for (size_t i = query->site; i-- > 0 && !finder->callee.holds_data;) {
        const struct frame *frame = query->stack->frames.items[i];
        const struct attribution *callee = &query->attributions[frame->index];
        struct sought_call call = call_of(str_after_last(callee->name.unit, '.'), callee->name.bare,
                                          callee->owner == OWNER_STDLIB);
        if (!callee->name.is_ocaml)
            call = runtime_call_of(callee->name.stable);
        if (finder->is_plain && function_is_store(callee->name.stable, frame))
            return;
        if (!function_is_glue(callee->name.stable) && (finder->is_plain || call.holds_data))
            finder->callee = call;
        finder->is_plain &= function_is_glue(callee->name.stable);
        if (callee->owner != OWNER_STDLIB && !function_is_glue(callee->name.stable))
            return;
    }
}

struct true_access ocaml_access_find(const struct access_query *query) {
    const struct frame *frame = query->stack->frames.items[query->site];
    const struct attribution *attribution = &query->attributions[frame->index];
    SCOPED(arena_release) struct arena scratch = {0};
    struct finder finder = {query, &scratch, attribution, .rows = frame->rows};
    if (!frame->rows || frame->rows->first.line == 0)
        return (struct true_access){0};
    find_callee(&finder);
    const struct attribution *at = attribution->at_access;
    if (at && at->line > 0)
        return find_at_row(&finder, at);
    const struct tree_file *own =
        attribution->unit_file ? attribution->unit_file : attribution->file;
    if (!own || !str_equal_fold(path_stem(own->path), path_stem(frame->rows->first.file)) ||
        !open_file(&finder, own))
        return (struct true_access){0};
    return frame->rows->access.line > 0 ? find_inlined_call(&finder)
           : finder.is_plain            ? find_plain_between(&finder)
                                        : (struct true_access){0};
}
