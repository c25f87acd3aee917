// Finding TSan in the program.
#include "client/probe/probe.h"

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

static bool has_runtime_mark(const struct executable *executable) {
    for (size_t i = 0; i < executable->segment_count; i++) {
        const ElfW(Phdr) *segment = &executable->segments[i];
        if (segment->p_type != PT_LOAD || (segment->p_flags & (PF_R | PF_W)) != PF_R)
            continue;
        const char *bytes = (const char *)(executable->bias + segment->p_vaddr);
        for (size_t at = 0; at + sizeof RUNTIME_MARK <= segment->p_filesz; at++)
            if (bytes[at] == RUNTIME_MARK[0] && chars_after(bytes + at, RUNTIME_MARK))
                return true;
    }
    return false;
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
        !has_runtime_mark(&executable))
        return NULL;
    return *(runtime_start **)(executable.bias + dynamic_value(entries, DT_PREINIT_ARRAY));
}

runtime_start *runtime_find(void) {
    return __tsan_init ? __tsan_init : find_static_start();
}
