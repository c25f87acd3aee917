#include "server/symbolize/modules.h"

#include "common/buffer.h"
#include "common/map.h"

struct collector {
    struct arena *arena;
    const program_vec *programs;
    struct map by_frame; // From a frame's program, module and build id to its struct module.
    struct map by_build; // From a module's name, build id and certainty to the same.
    struct buffer key;
    module_vec modules;
    struct module **of_frame; // By its index.
};

struct match {
    const struct loaded_module *loaded;
    bool is_ambiguous;
};

static bool starts_with_any(struct str text, const char *const *starts, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (str_starts(text, str_from(starts[i])))
            return true;
    return false;
}

static bool is_system(struct str path) {
    static const char *const folders[] = {"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/"};
    static const char *const names[] = {
        "libtsan.",   "libclang_rt.", "libc.so",  "libc-2.",    "libm.so",
        "libpthread", "libdl.so",     "librt.so", "libstdc++.", "libc++.",
        "libc++abi.", "libgcc_s.",    "libgomp.", "ld-linux",   "linux-vdso",
    };
    return starts_with_any(path, folders, COUNT(folders)) ||
           starts_with_any(str_after_last(path, '/'), names, COUNT(names));
}

static void match_add(struct match *match, const struct loaded_module *loaded) {
    match->is_ambiguous |= match->loaded && !str_equal(match->loaded->build_id, loaded->build_id);
    match->loaded = loaded;
}

// By build id, else by full path, else by base name. NULL unless just one build matches.
static const struct loaded_module *find_loaded(const struct program *programs, size_t count,
                                               struct str module, struct str build_id) {
    struct match by_path = {0};
    struct match by_name = {0};
    struct str name = str_after_last(module, '/');
    for (size_t i = 0; i < count; i++)
        VEC_EACH (loaded, &programs[i].modules) {
            if (build_id.len > 0 && str_equal_fold(loaded->build_id, build_id))
                return loaded;
            if (str_equal(loaded->path, module))
                match_add(&by_path, loaded);
            if (str_equal(str_after_last(loaded->path, '/'), name))
                match_add(&by_name, loaded);
        }
    struct match best = by_path.loaded ? by_path : by_name;
    return build_id.len > 0 || best.is_ambiguous ? NULL : best.loaded;
}

static struct module identify(const program_vec *programs, const struct frame *frame,
                              struct str build_id) {
    struct module module = {.name = frame->module, .build_id = build_id};
    const struct loaded_module *loaded = NULL;
    bool has_program = frame->program >= 0 && (size_t)frame->program < programs->count;
    bool has_path = str_contains(frame->module, STR("/"));
    if (has_program)
        loaded = find_loaded(&programs->items[frame->program], 1, frame->module, build_id);
    // Two folders can hold files of one name, so a path that differs proves nothing.
    module.is_certain = build_id.len > 0 || (loaded && loaded->build_id.len > 0 &&
                                             (!has_path || str_equal(loaded->path, frame->module)));
    // A program lists every file with a build id that its frames name by path.
    bool is_left_out = has_program && has_path && !loaded && build_id.len == 0;
    if (!loaded && !is_left_out)
        loaded = find_loaded(programs->items, programs->count, frame->module, build_id);
    if (loaded)
        module.build_id = loaded->build_id;
    module.is_listed = loaded && module.build_id.len > 0;
    module.lacks_build_id = is_left_out || (loaded && module.build_id.len == 0);
    module.is_system = is_system(frame->module) || (loaded && is_system(loaded->path));
    return module;
}

static struct map_entry *entry_for(struct collector *collector, struct map *map, int32_t number,
                                   struct str name, struct str build_id) {
    buffer_add(&collector->key, MAP_KEY(number));
    buffer_add(&collector->key, build_id);
    buffer_add_char(&collector->key, '\0');
    buffer_add(&collector->key, name);
    struct map_entry *entry = map_entry(collector->arena, map, buffer_str(&collector->key));
    buffer_resize(&collector->key, 0);
    return entry;
}

static struct module *module_of(struct collector *collector, const struct frame *frame,
                                struct str build_id) {
    struct map_entry *known =
        entry_for(collector, &collector->by_frame, frame->program, frame->module, build_id);
    if (known->value)
        return known->value;
    struct module module = identify(collector->programs, frame, build_id);
    struct map_entry *same =
        entry_for(collector, &collector->by_build, module.is_certain, module.name, module.build_id);
    if (!same->value) {
        struct module *added = ARENA_NEW(collector->arena, struct module, 1);
        *added = module;
        same->value = added;
        VEC_PUSH(collector->arena, &collector->modules, added);
    }
    known->value = same->value;
    return known->value;
}

// The build of a global's module is that of a frame which names the same file.
static void add_global(struct collector *collector, const struct log *log,
                       const struct report *report, struct map *seen) {
    struct global global = report_global(log, report);
    struct str name = str_after_last(global.module, '/');
    const struct stack *stack = name.len > 0 ? report->sections[0].stack : NULL;
    for (size_t i = 0; stack && i < stack->frames.count; i++) {
        const struct frame *frame = stack->frames.items[i];
        if (!str_equal(str_after_last(frame->module, '/'), name))
            continue;
        struct module *module = collector->of_frame[frame->index];
        const uint64_t key[] = {(uintptr_t)module, global.offset, (uint64_t)global.program};
        if (map_add(collector->arena, seen, MAP_KEY(key)))
            VEC_PUSH(collector->arena, &module->globals, global);
        return;
    }
}

module_vec modules_collect(struct arena *arena, const struct log *log,
                           const program_vec *programs) {
    const program_vec none = {0};
    struct collector collector = {.arena = arena, .programs = programs ? programs : &none};
    collector.of_frame = ARENA_NEW(arena, struct module *, log->frames.count);
    VEC_EACH (stack, &log->stacks) {
        const struct frame *last_with_id = NULL;
        VEC_EACH (each, &(*stack)->frames) {
            struct frame *frame = *each;
            // clang prints the build id with only the first of the frames at one address.
            if (frame->build_id.len > 0)
                last_with_id = frame;
            else if (last_with_id && !str_equal(last_with_id->module, frame->module))
                last_with_id = NULL;
            if (frame->module.len == 0 || collector.of_frame[frame->index])
                continue;
            struct module *module = collector.of_frame[frame->index] =
                module_of(&collector, frame, last_with_id ? last_with_id->build_id : STR(""));
            VEC_PUSH(arena, &module->frames, frame);
        }
    }
    struct map globals = {0};
    VEC_EACH (report, &log->reports)
        add_global(&collector, log, report, &globals);
    buffer_release(&collector.key);
    return collector.modules;
}
