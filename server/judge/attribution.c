#include "server/judge/attribution.h"

#include "common/file_kind.h"
#include "common/path.h"
#include "common/report_kind.h"
#include "server/judge/path_spellings.h"
#include "server/judge/system_frames.h"
#include "server/races/rules.h"
#include "server/source/path.h"
#include "server/source/source.h"
#include "server/source/words.h"

// What the log as a whole shows, which one frame cannot.
struct log_facts {
    struct arena *arena;
    const struct tree *tree;
    struct map ocaml_modules; // A set: programs that hold OCaml code.
    struct map lined_modules; // A set: programs whose C code has the project's file names.
    // Sets: the outermost scopes of functions in the project's files, and in others'.
    struct map own_scopes, other_scopes;
    struct map own_libraries; // A set, capitalised: dune libraries that are not vendored.
    struct map votes;         // Library to int: its files in the checkout, less those that are not.
    struct map unit_paths;    // Program and unit to the frame whose position is in the unit's file.
    bool has_executable_units;
};

static struct str up_to(struct str text, char separator) {
    struct str first = {0};
    str_next(&text, separator, &first);
    return first;
}

static bool is_in_own_file(const struct frame *frame, const struct name *name) {
    return frame->file.len > 0 &&
           str_equal_fold(path_stem(frame->file), str_after_last(name->unit, '.'));
}

static struct str unit_key(struct log_facts *facts, const struct frame *frame,
                           const struct name *name) {
    // Only executables can share a unit's name.
    if (!name->in_executable)
        return name->unit;
    return arena_format(facts->arena, "%d %.*s %.*s", frame->program, STR_ARG(frame->module),
                        STR_ARG(name->unit));
}

static struct str library_key(struct log_facts *facts, struct str name) {
    char first = name.len > 0 ? name.ptr[0] : ' ';
    if (first < 'a' || first > 'z')
        return name;
    return arena_format(facts->arena, "%c%.*s", first - 'a' + 'A',
                        STR_ARG(str_slice(name, 1, name.len)));
}

// What the checkout's own path holds says nothing about the files in it.
static bool is_installed(const struct log_facts *facts, struct str path) {
    struct str below = path;
    bool is_below = facts->tree && facts->tree->root.len > 0 &&
                    str_eat(&below, facts->tree->root) && str_starts(below, STR("/"));
    return path_is_installed(is_below ? below : path);
}

// The checkout's file at the frame's position, if it has such a line.
static const struct tree_file *file_at(const struct log_facts *facts, const struct frame *frame) {
    if (frame->file.len == 0 || is_installed(facts, frame->file))
        return NULL;
    const struct tree_file *file = virtual_include_resolve(facts->tree, frame->file);
    file = file ? file : tree_resolve(facts->tree, frame->file);
    return file && (frame->line <= file->line_count + 1 || path_is_preprocessed(frame->file))
               ? file
               : NULL;
}

static const struct frame *frame_at_row(struct log_facts *facts, const struct frame *frame,
                                        struct line_row row) {
    struct frame *moved = ARENA_NEW(facts->arena, struct frame, 1);
    *moved = *frame;
    moved->file = row.file;
    moved->line = row.line;
    return moved;
}

static void note_ocaml_frame(struct log_facts *facts, const struct frame *frame,
                             const struct name *name) {
    map_add(facts->arena, &facts->ocaml_modules, frame->module);
    facts->has_executable_units |= name->in_executable;
    if (!is_in_own_file(frame, name) && frame->rows && frame->rows->first.line > 0)
        frame = frame_at_row(facts, frame, frame->rows->first);
    if (!is_in_own_file(frame, name))
        return;
    struct map_entry *entry =
        map_entry(facts->arena, &facts->unit_paths, unit_key(facts, frame, name));
    if (entry->value)
        return;
    entry->value = (void *)frame;
    entry = map_entry(facts->arena, &facts->votes, up_to(name->unit, '.'));
    if (!entry->value)
        entry->value = ARENA_NEW(facts->arena, int, 1);
    *(int *)entry->value += file_at(facts, frame) ? 1 : -1;
}

// C has a prefix where C++ has a namespace: "kiln" of kiln_heat.
static struct str scope_of(const struct name *name) {
    return name->scope.len > 0 || !str_contains(name->stable, STR("_")) ? name->scope
                                                                        : up_to(name->stable, '_');
}

static void note_native_frame(struct log_facts *facts, const struct frame *frame,
                              const struct name *name) {
    const struct tree_file *file = file_at(facts, frame);
    if (file && frame_is_system_namesake(frame, name, file->path))
        return;
    if (file && !path_is_ocaml_runtime(frame->file))
        map_add(facts->arena, &facts->lined_modules, frame->module);
    if (file && !tree_is_vendored(facts->tree, file->path))
        map_add(facts->arena, &facts->own_scopes, scope_of(name));
    else if (file || is_installed(facts, frame->file) || path_looks_vendored(frame->file))
        map_add(facts->arena, &facts->other_scopes, scope_of(name));
}

static void gather_facts(struct log_facts *facts, const struct log *log,
                         struct attribution *attributions) {
    for (size_t i = 0; i < log->frames.count; i++) {
        const struct frame *frame = log->frames.items[i];
        attributions[i].name = name_parse(facts->arena, frame->symbol);
        if (attributions[i].name.is_ocaml)
            note_ocaml_frame(facts, frame, &attributions[i].name);
        else
            note_native_frame(facts, frame, &attributions[i].name);
    }
    if (!facts->tree)
        return;
    MAP_EACH (entry, &tree_folders(facts->tree)->libraries) {
        struct str inner = arena_format(facts->arena, "%s/dune", entry->key.ptr);
        VEC_EACH (name, (const str_vec *)entry->value) {
            if (!tree_is_vendored(facts->tree, inner))
                map_add(facts->arena, &facts->own_libraries, library_key(facts, *name));
        }
    }
}

// Whether compiling `file` can give this unit. An installed library may have the same paths.
static bool builds_unit(struct log_facts *facts, const struct tree_file *file,
                        const struct name *name) {
    if (name->in_executable)
        return true;
    struct str library = up_to(name->unit, '.');
    bool is_wrapped = library.len < name->unit.len;
    const str_vec *declared = tree_libraries(facts->tree, file->path);
    if (!declared) {
        const int *votes = map_get(&facts->votes, library);
        return !is_wrapped || map_get(&facts->own_libraries, library) ||
               (tree_folders(facts->tree)->libraries.entries.count == 0 && (!votes || *votes > 0));
    }
    VEC_EACH (wrapper, declared) {
        if (wrapper->len == 0 ? !is_wrapped : str_equal_fold(*wrapper, library))
            return true;
    }
    // Before dune 2, an executable's units had no prefix.
    return !is_wrapped && !facts->has_executable_units;
}

// The one file that a unit can come from, when no frame names it.
static const struct tree_file *guess_unit_file(struct log_facts *facts, const struct name *name,
                                               bool *is_own) {
    const struct tree_file *found = NULL;
    size_t count = 0;
    for (const struct tree_file *file =
             tree_find_stem(facts->tree, str_after_last(name->unit, '.'));
         file; file = file->namesake) {
        if (source_is_ocaml(file->path) && !str_ends(file->path, STR("i")) &&
            builds_unit(facts, file, name) && !tree_is_vendored(facts->tree, file->path)) {
            found = file;
            count++;
        }
    }
    *is_own = count > 0;
    return count == 1 ? found : NULL;
}

// Sets the path and file of a unit that is the project's.
static bool find_unit(struct log_facts *facts, const struct frame *frame,
                      struct attribution *attribution) {
    const struct name *name = &attribution->name;
    const struct frame *witness = is_in_own_file(frame, name)
                                      ? frame
                                      : map_get(&facts->unit_paths, unit_key(facts, frame, name));
    struct str compiled = witness ? witness->file : STR("");
    if (is_installed(facts, compiled))
        return false;
    attribution->path = path_without_build_folder(compiled);
    if (!facts->tree)
        return !path_looks_vendored(compiled);
    bool is_own = false;
    const struct tree_file *file =
        witness ? tree_resolve(facts->tree, compiled) : guess_unit_file(facts, name, &is_own);
    if (file && builds_unit(facts, file, name)) {
        attribution->file = file;
        attribution->path = file->path;
        return !tree_is_vendored(facts->tree, file->path);
    }
    return is_own || name->in_executable || map_get(&facts->own_libraries, up_to(name->unit, '.'));
}

// Takes the position of a frame whose symbol is the project's and whose file is another's.
static void observe_inlined(struct log_facts *facts, const struct frame *frame,
                            const str_vec *skips, struct attribution *attribution) {
    attribution->is_inlined = true;
    struct str path = path_without_build_folder(frame->file);
    const struct tree_file *file = file_at(facts, frame);
    if (path_is_stdlib(frame->file) && !(file && str_equal(file->path, path)))
        return;
    if (facts->tree ? !file || tree_is_vendored(facts->tree, file->path)
                    : path_is_installed(frame->file) || path_looks_vendored(path))
        return;
    for (size_t i = 0; skips && i < skips->count; i++) {
        if (str_equal_fold(str_after_last(skips->items[i], '.'), path_stem(path)))
            return;
    }
    attribution->unit_file = attribution->file;
    attribution->file = file;
    attribution->path = file ? file->path : path;
    attribution->line = frame->line;
}

static void find_ocaml(struct log_facts *facts, const struct frame *frame, const str_vec *skips,
                       struct attribution *attribution) {
    const struct name *name = &attribution->name;
    bool is_stdlib = unit_is_stdlib(name->unit) && !name->in_executable &&
                     !(facts->tree && is_in_own_file(frame, name) &&
                       tree_find(facts->tree, path_without_build_folder(frame->file)) &&
                       !str_starts(name->unit, STR("Stdlib")));
    if (is_stdlib || !find_unit(facts, frame, attribution)) {
        *attribution = (struct attribution){
            .name = *name,
            .owner = is_stdlib ? OWNER_STDLIB : OWNER_DEPENDENCY,
            .library = is_stdlib ? STR("Stdlib") : up_to(name->unit, '.'),
        };
    } else if (is_in_own_file(frame, name)) {
        attribution->line = frame->line;
    } else if (frame->file.len > 0) {
        observe_inlined(facts, frame, skips, attribution);
    }
}

static void find_ocaml_with_access(struct log_facts *facts, const struct frame *frame,
                                   const str_vec *skips, struct attribution *attribution) {
    struct attribution unattributed = *attribution;
    find_ocaml(facts, frame, skips, attribution);
    attribution->is_preprocessed = attribution->file && path_is_preprocessed(frame->file);
    if (attribution->owner != OWNER_PROJECT || !frame->rows || frame->rows->access.line == 0)
        return;
    struct attribution *at_access = ARENA_NEW(facts->arena, struct attribution, 1);
    *at_access = unattributed;
    find_ocaml(facts, frame_at_row(facts, frame, frame->rows->access), skips, at_access);
    at_access->is_preprocessed = at_access->file && path_is_preprocessed(frame->rows->access.file);
    attribution->at_access = at_access;
}

// A shared library's name, the folder below the one for vendored code, or a C++ namespace.
static struct str native_library(const struct frame *frame, const struct name *name) {
    struct str module = str_after_last(frame->module, '/');
    if (words_occur(".so .dylib", module))
        return up_to(module, '.');
    struct str rest = frame->file;
    for (struct str folder; str_next(&rest, '/', &folder);) {
        if ((path_looks_vendored(folder) || words_have("include _deps", folder)) && rest.len > 0)
            return up_to(up_to(rest, '/'), '.');
    }
    return str_contains(name->stable, STR("::")) ? up_to(name->stable, ':')
                                                 : path_stem(frame->file);
}

// A part of the project may be built without -g. Its namespace shows whose it is, as does a class
// in none that has a file of its name.
static bool is_in_own_scope(const struct log_facts *facts, const struct name *name) {
    if (scope_of(name).len == 0 || map_get(&facts->other_scopes, scope_of(name)))
        return false;
    const struct tree_file *file = tree_find_stem(facts->tree, name->scope);
    bool is_class = name->stable.len == name->scope.len + STR("::").len + name->bare.len;
    return map_get(&facts->own_scopes, scope_of(name)) ||
           (is_class && file && !tree_is_vendored(facts->tree, file->path));
}

// Whether a frame that is no system frame, and has no file in the checkout, is the project's still.
static bool may_be_own(const struct log_facts *facts, const struct frame *frame,
                       const struct name *name) {
    if (is_installed(facts, frame->file) || is_installed(facts, frame->module) ||
        words_start("/lib/ /lib64/", frame->module))
        return false;
    // A library's C functions can share a prefix with the project's that wrap them.
    if (frame->file.len == 0 && words_occur(".so .dylib", str_after_last(frame->module, '/')))
        return name->scope.len > 0 && is_in_own_scope(facts, name);
    if (frame->file.len == 0)
        return !map_get(&facts->lined_modules, frame->module) || is_in_own_scope(facts, name);
    // No tree lists a file such as `rows.txt`, and no library has its code in one.
    if (!facts->tree || file_kind_of(frame->file) == FILE_NOT_SOURCE)
        return !path_looks_vendored(frame->file);
    // A bare name that several of the checkout's files have.
    return !str_contains(frame->file, STR("/")) && tree_find_stem(facts->tree, frame->file);
}

static enum owner native_owner(const struct log_facts *facts, const struct frame *frame,
                               struct attribution *attribution) {
    bool is_ocaml_program = map_get(&facts->ocaml_modules, frame->module);
    if (frame_is_sanitizer(frame))
        return OWNER_RUNTIME;
    if (is_ocaml_program && path_is_ocaml_runtime(frame->file) &&
        !tree_find(facts->tree, path_without_build_folder(frame->file)))
        return OWNER_RUNTIME;
    const struct tree_file *file = file_at(facts, frame);
    if (file && frame_is_system_namesake(frame, &attribution->name, file->path))
        return OWNER_STDLIB;
    if (file && !tree_is_vendored(facts->tree, file->path)) {
        attribution->file = file;
        return OWNER_PROJECT;
    }
    if (frame_is_system_library(frame, &attribution->name))
        return OWNER_STDLIB;
    // A project's C stubs are often named caml_ too, and then have a file.
    bool has_other_file = frame->file.len > 0 && !path_is_ocaml_runtime(frame->file) &&
                          !words_occur("runtime/ otherlibs/", frame->file);
    if (function_is_runtime(attribution->name.stable) && !has_other_file)
        return OWNER_RUNTIME;
    return !file && may_be_own(facts, frame, &attribution->name) ? OWNER_PROJECT : OWNER_DEPENDENCY;
}

// Linked with the project's code, from a file that is neither in the checkout nor a package's.
static bool may_be_generated(const struct log_facts *facts, const struct frame *frame) {
    return frame->file.len > 0 && map_get(&facts->lined_modules, frame->module) &&
           !is_installed(facts, frame->file) && !path_looks_vendored(frame->file) &&
           !file_at(facts, frame);
}

static void find_native(const struct log_facts *facts, const struct frame *frame,
                        struct attribution *attribution) {
    attribution->owner = native_owner(facts, frame, attribution);
    if (attribution->owner == OWNER_PROJECT) {
        attribution->path =
            attribution->file ? attribution->file->path : path_without_build_folder(frame->file);
        attribution->line = frame->line;
    } else if (attribution->owner == OWNER_DEPENDENCY) {
        attribution->library = native_library(frame, &attribution->name);
        attribution->is_untold = may_be_generated(facts, frame);
    }
}

struct attribution *frames_attribute(struct arena *arena, const struct log *log,
                                     const struct tree *tree, const str_vec *skips) {
    struct attribution *attributions = ARENA_NEW(arena, struct attribution, log->frames.count);
    struct log_facts facts = {.arena = arena, .tree = tree};
    gather_facts(&facts, log, attributions);
    for (size_t i = 0; i < log->frames.count; i++) {
        struct attribution *attribution = &attributions[i];
        if (attribution->name.is_ocaml)
            find_ocaml_with_access(&facts, log->frames.items[i], skips, attribution);
        else
            find_native(&facts, log->frames.items[i], attribution);
        // Dune's own wrappers and test runners hold no code of anybody's.
        attribution->is_untold |= attribution->owner == OWNER_PROJECT && !attribution->file &&
                                  !str_ends(attribution->path, STR(".ml-gen"));
        attribution->is_skipped = rules_skip(skips, attribution->name.stable);
    }
    if (!tree)
        paths_unify(arena, attributions, log->frames.count);
    return attributions;
}

// The smaller, the better a site.
static int site_rank(const struct attribution *attribution, const struct frame *frame) {
    if (attribution->owner == OWNER_PROJECT)
        return attribution->is_skipped ? 2 : 0;
    if (attribution->owner == OWNER_DEPENDENCY)
        return attribution->is_skipped ? 3 : 1;
    if (frame_is_sanitizer(frame))
        return 6;
    // Whatever runs on a domain has this at the bottom of its stack.
    if (str_equal(attribution->name.stable, STR("Stdlib.Domain.body")))
        return 5;
    return attribution->owner == OWNER_STDLIB && attribution->name.is_ocaml ? 4 : 5;
}

size_t stack_site_frame(const struct attribution *attributions, const struct stack *stack) {
    size_t best = 0;
    int best_rank = INT32_MAX;
    for (size_t i = 0; i < stack->frames.count && best_rank > 0; i++) {
        const struct frame *frame = stack->frames.items[i];
        int rank = site_rank(&attributions[frame->index], frame);
        if (rank < best_rank) {
            best = i;
            best_rank = rank;
        }
    }
    return best;
}

bool attribution_holds_line(struct code *code, const struct attribution *attribution) {
    if (!attribution->is_preprocessed)
        return true;
    const struct source *source = code_source(code, attribution->file);
    const struct definition *around =
        source ? source_definition_at(source, attribution->line) : NULL;
    const struct name *name = &attribution->name;
    return around &&
           (name->is_closure || attribution->is_inlined || str_equal(name->bare, STR("entry")) ||
            source_mentions(source, around, name->bare));
}

bool stack_is_collectors(const struct attribution *attributions, const struct stack *stack) {
    VEC_EACH (frame, &stack->frames) {
        const struct attribution *attribution = &attributions[(*frame)->index];
        // Finalisers and custom operations are code of somebody's that the collector calls.
        if (attribution->name.is_ocaml ||
            (attribution->owner == OWNER_PROJECT && attribution->file))
            return false;
        if (function_is_collector(attribution->name.stable))
            return true;
    }
    return false;
}

size_t stack_access_frame(const struct stack *stack) {
    size_t at = 0;
    while (at + 1 < stack->frames.count && frame_is_sanitizer(stack->frames.items[at]))
        at++;
    return at;
}

static bool has_section(const struct report *report, enum section_kind kind) {
    for (size_t i = 0; i < report->section_count; i++) {
        if (report->sections[i].kind == kind)
            return true;
    }
    return false;
}

bool report_is_collision(const struct report *report) {
    return has_section(report, SECTION_ACCESS);
}

bool section_is_key(const struct report *report, const struct section *section) {
    static const enum section_kind telling[] = {SECTION_ACCESS, SECTION_LOCK_TAKEN, SECTION_STACK};
    for (size_t i = 0; i < COUNT(telling); i++) {
        if (has_section(report, telling[i]))
            return section->kind == telling[i];
    }
    // A leaked thread is told by where it was made, and an unknown kind by what stacks it has.
    if (report_kind_of(report->kind)->is_thread_leak)
        return section->kind == SECTION_THREAD;
    return section->kind == SECTION_OTHER && section->stack;
}
