#include "server/judge/library_call.h"

#include "common/path.h"
#include "server/source/access_scan.h"
#include "server/source/names.h"
#include "server/source/path.h"

enum { FOLLOWED_CALLS_MAX = 32, FOLLOWED_DEPTH_MAX = 3, OPENS_MAX = 16 };
enum { FITS_MODULE = 1, FITS_FUNCTION = 2 };

struct finder {
    struct arena *arena;
    const struct access_query *query;
    const struct sought_call *sought;
    found_call_vec found;
    size_t followed;
};

struct function {
    const struct tree_file *file;
    const struct definition *definition;
};

static int fit_of(const struct finder *finder, const struct source *source,
                  const struct access *call) {
    const struct sought_call *sought = finder->sought;
    struct str name = source_text(source, call->sign);
    // `find` ends in a call of `find_rec`.
    struct str rest = sought->function;
    int fit = str_eat(&rest, name) && (rest.len == 0 || rest.ptr[0] == '_') ? FITS_FUNCTION : 0;
    if (call->module.len > 0 && str_equal_fold(call->module, sought->module))
        return fit + FITS_MODULE;
    for (uint32_t at = call->expression.first; at < call->sign; at += 2) {
        if (str_equal_fold(source_text(source, at), sought->module))
            return fit + FITS_MODULE;
    }
    return fit;
}

// The last one before `end`, as later definitions hide earlier ones.
static const struct definition *defined_in(const struct source *source, struct str name,
                                           struct str scope, struct str other_scope, uint32_t end) {
    const struct word *word = source_word(source, name);
    for (uint32_t i = word ? word->uses : 0; i-- > 0;) {
        const struct definition *in =
            source_definition_of(source, source->positions[word->first + i]);
        if (in && in->end_token <= end && str_equal(in->name, name) &&
            (str_equal(in->scope, scope) || str_equal(in->scope, other_scope)))
            return in;
    }
    return NULL;
}

// Of several files of the module's name, the one in the caller's folder.
static const struct tree_file *module_file(const struct tree *tree, struct str module,
                                           const struct tree_file *caller) {
    const struct tree_file *found = NULL;
    size_t count = 0;
    struct str folder =
        str_slice(caller->path, 0, caller->path.len - str_after_last(caller->path, '/').len);
    for (const struct tree_file *file = tree_find_stem(tree, module); file; file = file->namesake) {
        if (file == caller || !str_ends(file->path, STR(".ml")) ||
            tree_is_vendored(tree, file->path))
            continue;
        struct str rest = file->path;
        if (str_eat(&rest, folder) && !str_contains(rest, STR("/")))
            return file;
        found = file;
        count++;
    }
    return count == 1 ? found : NULL;
}

static struct function defined_by(const struct finder *finder, const struct tree_file *caller,
                                  struct str module, struct str scope, struct str name) {
    struct code *code = finder->query->code;
    const struct tree_file *file = module_file(code->tree, module, caller);
    const struct source *source = code_source(code, file);
    return (struct function){file,
                             source ? defined_in(source, name, scope, scope, UINT32_MAX) : NULL};
}

static struct function find_opened(const struct finder *finder, const struct tree_file *file,
                                   const struct source *source, const struct access *call) {
    const struct word *open = source_word(source, STR("open"));
    struct function function = {0};
    for (uint32_t i = 0; open && i < open->uses && i < OPENS_MAX && !function.definition; i++) {
        uint32_t at = source->positions[open->first + i] + 1;
        at += source_is(source, at, "!");
        while (source_is(source, at + 1, "."))
            at += 2;
        if (at < call->sign)
            function = defined_by(finder, file, source_text(source, at), STR(""),
                                  source_text(source, call->sign));
    }
    return function;
}

// The project's function that is called, if the source tells.
static struct function find_called(const struct finder *finder, const struct tree_file *file,
                                   const struct source *source, const struct access *call) {
    struct str name = source_text(source, call->sign);
    const struct definition *around = source_definition_of(source, call->sign);
    bool is_qualified = call->sign > call->expression.first;
    struct str scope = is_qualified ? source_text(source, call->sign - 2) : around->scope;
    if (!is_qualified && name_is_local(source, call->sign))
        return (struct function){0};
    struct function function = {
        file, defined_in(source, name, scope, is_qualified ? scope : STR(""), call->sign)};
    if (!function.definition && !is_qualified)
        return find_opened(finder, file, source, call);
    for (uint32_t at = call->expression.first; at < call->sign && !function.definition; at += 2)
        function = defined_by(finder, file, source_text(source, at),
                              at + 2 == call->sign ? STR("") : scope, name);
    return function;
}

static bool is_skipped(const struct finder *finder, struct function function) {
    const str_vec *skips = finder->query->skips;
    struct str module = path_stem(function.file->path);
    for (size_t i = 0; skips && i < skips->count; i++) {
        struct str skip = skips->items[i];
        if (str_eat_end(&skip, function.definition->name))
            str_eat_end(&skip, STR("."));
        if (str_equal_fold(str_after_last(skip, '.'), module))
            return true;
    }
    return false;
}

static bool is_tail_call(const struct source *source, const struct definition *function,
                         const struct access *call) {
    uint32_t next = call->expression.end;
    while (source_is(source, next, ") end"))
        next++;
    // In `ignore (f x)`, the bracket is an argument's.
    uint32_t before = call->expression.first - 1;
    while (source_is(source, before, "( begin"))
        before--;
    return !source_is_name(source, before) &&
           (next >= function->end_token || source_is(source, next, "| else ;; @@"));
}

static void search(struct finder *finder, const struct tree_file *file, struct span span,
                   uint32_t via, size_t depth) {
    struct source *source = code_source(finder->query->code, file);
    const struct definition *around = source_definition_of(source, span.first);
    if (!around)
        return;
    struct access_range calls = accesses_in(accesses_of(finder->query->code->arena, source),
                                            (struct span){around->first_token, span.end});
    for (const struct access *call = calls.items; call && call < calls.items + calls.count;
         call++) {
        if (call->form != ACCESS_CALL || call->expression.end <= span.first ||
            (depth > 0 && !finder->sought->was_inlined && !is_tail_call(source, around, call)))
            continue;
        uint32_t start = depth == 0 ? call->expression.first : via;
        int fit = fit_of(finder, source, call);
        bool may_follow = !(fit & FITS_MODULE) && !call->is_source && depth < FOLLOWED_DEPTH_MAX &&
                          finder->followed++ < FOLLOWED_CALLS_MAX;
        struct function called =
            may_follow ? find_called(finder, file, source, call) : (struct function){0};
        if (called.definition && !is_skipped(finder, called))
            search(finder, called.file,
                   (struct span){called.definition->first_token, called.definition->end_token},
                   start, depth + 1);
        else if (!called.definition && fit > 0)
            VEC_PUSH(finder->arena, &finder->found, (struct found_call){file, call, start, fit});
    }
}

found_call_vec library_calls_find(struct arena *arena, const struct access_query *query,
                                  const struct sought_call *sought, const struct tree_file *file,
                                  struct span span) {
    struct finder finder = {.arena = arena, .query = query, .sought = sought};
    search(&finder, file, span, 0, 0);
    int best = 0;
    VEC_EACH (found, &finder.found)
        best = found->fit > best ? found->fit : best;
    found_call_vec calls = {0};
    VEC_EACH (found, &finder.found) {
        const struct found_call *last = calls.count > 0 ? &calls.items[calls.count - 1] : NULL;
        // A copy is listed once for each side. It reads one argument and writes the other.
        bool is_same_call =
            last && last->file == found->file && last->call->sign == found->call->sign;
        if (found->fit < best)
            continue;
        if (!is_same_call)
            VEC_PUSH(arena, &calls, *found);
        else if (found->call->is_source != query->is_write)
            calls.items[calls.count - 1] = *found;
    }
    return calls;
}
