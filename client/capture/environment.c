#include "client/capture/environment.h"

#include "client/probe/protocol.h"
#include "common/buffer.h"

typedef VEC(char *) entry_vec;

// Removes the variable and returns its value, which is followed by a NUL.
static struct str take(entry_vec *entries, const char *name) {
    struct str found = {0};
    size_t kept = 0;
    VEC_EACH (entry, entries) {
        struct str rest = str_from(*entry);
        if (!str_eat(&rest, str_from(name)) || !str_eat(&rest, STR("=")))
            entries->items[kept++] = *entry;
        else if (!found.ptr)
            found = rest;
    }
    entries->count = kept;
    return found.ptr ? found : STR("");
}

static void put(struct arena *arena, entry_vec *entries, const char *name, struct str value) {
    take(entries, name);
    VEC_PUSH(arena, entries, (char *)arena_format(arena, "%s=%.*s", name, STR_ARG(value)).ptr);
}

// The user's libraries come first, as some insist on. The probe of a racebook that runs this one
// makes way.
static struct str preload_with_probe(struct arena *arena, struct str given, struct str folder) {
    SCOPED(buffer_release) struct buffer list = {0};
    for (struct str group; str_next(&given, ':', &group);)
        for (struct str library; str_next(&group, ' ', &library);)
            if (library.len > 0 && !str_ends(library, STR("/" PROBE_NAME)))
                buffer_format(&list, "%.*s:", STR_ARG(library));
    return arena_format(arena, "%.*s%s/" PROBE_NAME, STR_ARG(buffer_str(&list)), folder.ptr);
}

char **environment_for_capture(struct arena *arena, char *const *base, struct str folder) {
    entry_vec entries = {0};
    for (; *base; base++)
        VEC_PUSH(arena, &entries, *base);
    take(&entries, "RACEBOOK_TOKEN");
    put(arena, &entries, "LD_PRELOAD",
        preload_with_probe(arena, take(&entries, "LD_PRELOAD"), folder));
    put(arena, &entries, "TSAN_OPTIONS",
        arena_format(arena, "%s%s%s%s%s", PROBE_DEFAULT_OPTIONS, take(&entries, "TSAN_OPTIONS").ptr,
                     PROBE_FORCED_OPTIONS, folder.ptr, PROBE_OPTIONS_END));
    put(arena, &entries, "ASAN_OPTIONS",
        arena_format(arena, PROBE_ASAN_OPTIONS ":%s", take(&entries, "ASAN_OPTIONS").ptr));
    // The shared cache would hand back a test's output without running it.
    put(arena, &entries, "DUNE_CACHE", STR("disabled"));
    // Under Landlock a sandboxed test could not write to the capture folder.
    put(arena, &entries, "DUNE_CONFIG__LANDLOCK", STR("disabled"));
    VEC_PUSH(arena, &entries, NULL);
    return entries.items;
}
