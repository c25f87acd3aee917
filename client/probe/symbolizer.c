// At its first report TSan reads the debug information of every module. That takes a tenth of a
// second or more, which delayed threads wait out. gcc's TSan does it within a call of
// dl_iterate_phdr, and clang's waits for another process.
#include "client/probe/next.h"
#include "client/probe/provoke.h"

#include <link.h>

typedef int module_visitor(struct dl_phdr_info *module, size_t size, void *state);

__attribute__((weak)) void __tsan_read1(void *address);

static uintptr_t tsan_start, tsan_size;

static int find_tsan(struct dl_phdr_info *module, size_t size, void *unused) {
    (void)size, (void)unused;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        uintptr_t start = module->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (uintptr_t)__tsan_read1 - start < segment->p_memsz) {
            tsan_start = start;
            tsan_size = segment->p_memsz;
        }
    }
    return tsan_size > 0;
}

void symbolizer_start(void) {
    dl_iterate_phdr(find_tsan, NULL);
}

bool symbolizer_is_in_tsan(uintptr_t address) {
    return address - tsan_start < tsan_size;
}

static __attribute__((noinline)) int visit_for_tsan(module_visitor *visit, void *state) {
    threads->symbolizing++;
    int result = NEXT(dl_iterate_phdr)(visit, state);
    threads->symbolizing--;
    return result;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved.
EXPORT int dl_iterate_phdr(module_visitor *visit, void *state) {
    if (threads && probe.precedes_tsan &&
        symbolizer_is_in_tsan((uintptr_t)__builtin_return_address(0)))
        return visit_for_tsan(visit, state);
    return NEXT(dl_iterate_phdr)(visit, state);
}
