// Finding TSan in the program.
#include "client/probe/probe.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

__attribute__((weak)) void __tsan_init(void);

// Every version of the runtime holds this format, and no other sanitizer's does.
#define RUNTIME_MARK "ThreadSanitizer: reported %d warnings"

struct executable {
    const ElfW(Phdr) * segments;
    size_t segment_count;
    ElfW(Addr) bias;
};

static const ElfW(Phdr) * find_segment(const struct executable *executable, ElfW(Word) type) {
    for (size_t i = 0; i < executable->segment_count; i++)
        if (executable->segments[i].p_type == type)
            return &executable->segments[i];
    return NULL;
}

static ElfW(Addr) dynamic_value(const ElfW(Dyn) * entry, ElfW(Sxword) tag) {
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_ptr : 0;
}

// What follows the first `mark` in the read-only segments with these further `flags`, or NULL.
static const char *find_mark(const struct executable *executable, ElfW(Word) flags,
                             const char *mark) {
    size_t size = chars_length(mark) + 1;
    for (size_t i = 0; i < executable->segment_count; i++) {
        const ElfW(Phdr) *segment = &executable->segments[i];
        if (segment->p_type != PT_LOAD ||
            (segment->p_flags & (PF_R | PF_W | PF_X)) != (PF_R | flags))
            continue;
        const char *bytes = (const char *)(executable->bias + segment->p_vaddr);
        for (size_t at = 0; at + size <= segment->p_filesz; at++)
            if (bytes[at] == mark[0] && chars_after(bytes + at, mark))
                return bytes + at + size - 1;
    }
    return NULL;
}

// Code comes last: it is large, and holds texts only under some linkers.
static const char *find_text(const struct executable *executable, const char *text) {
    const char *rest = find_mark(executable, 0, text);
    return rest ? rest : find_mark(executable, PF_X, text);
}

// gcc's -static-libtsan exports no name of TSan's, but makes __tsan_init the program's one
// pre-initializer. Hardly any other program has one, so the search for the mark is rare.
static runtime_start *find_static_start(void) {
    struct executable executable = {(const void *)getauxval(AT_PHDR), getauxval(AT_PHNUM), 0};
    const ElfW(Phdr) *table = find_segment(&executable, PT_PHDR);
    const ElfW(Phdr) *dynamic = find_segment(&executable, PT_DYNAMIC);
    if (!table || !dynamic)
        return NULL;
    executable.bias = (ElfW(Addr))executable.segments - table->p_vaddr;
    const ElfW(Dyn) *entries = (const void *)(executable.bias + dynamic->p_vaddr);
    if (dynamic_value(entries, DT_PREINIT_ARRAYSZ) != sizeof(runtime_start *) ||
        !find_text(&executable, RUNTIME_MARK))
        return NULL;
    return *(runtime_start **)(executable.bias + dynamic_value(entries, DT_PREINIT_ARRAY));
}

runtime_start *runtime_find(void) {
    return __tsan_init ? __tsan_init : find_static_start();
}

// The runtimes export the same names, but explain history_size differently.
bool runtime_is_newer(runtime_start *start) {
    Dl_info module;
    if (!dladdr((void *)start, &module))
        return false;
    const ElfW(Ehdr) *header = module.dli_fbase;
    struct executable runtime = {(const void *)((const char *)header + header->e_phoff),
                                 header->e_phnum, 0};
    runtime.bias = (ElfW(Addr))header - find_segment(&runtime, PT_LOAD)->p_vaddr;
    const char *rest = find_text(&runtime, "Per-thread history size, controls how many ");
    return rest && chars_after(rest, "extra ");
}
