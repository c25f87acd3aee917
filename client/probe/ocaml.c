// What the probe knows of the OCaml runtime. Its threads' routines are static functions, so their
// names are only in the executable's file. In a stripped one, every thread counts as the program's.
#include "client/probe/provoke.h"
#include "common/attributes.h"

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((weak)) void caml_domain_spawn(void);
__attribute__((weak)) extern void (*caml_domain_terminated_hook)(void);
__attribute__((weak)) const char *__tsan_default_suppressions(void);

static bool hides_lock_order;

static struct runtime_function {
    const char *name;
    enum thread_kind kind; // Of the threads that begin with it; THREAD_C for an atomic update.
    uintptr_t start, size;
} functions[] = {
    {.name = "domain_thread_func", THREAD_OCAML},
    {.name = "caml_thread_start", THREAD_OCAML},
    {.name = "backup_thread_func", THREAD_BACKUP},
    {.name = "caml_thread_tick", THREAD_TICK},
    // These two tell all domains of work for the collector.
    {.name = "caml_poll_gc_work", THREAD_C},
    {.name = "advance_global_major_slice_epoch", THREAD_C},
    {.name = "caml_atomic_cas", THREAD_C},
    {.name = "caml_atomic_cas_field", THREAD_C},
    {.name = "caml_atomic_exchange", THREAD_C},
    {.name = "caml_atomic_exchange_field", THREAD_C},
    {.name = "caml_atomic_fetch_add", THREAD_C},
    {.name = "caml_atomic_fetch_add_field", THREAD_C},
};

static void read_symbols(const ElfW(Sym) * symbols, size_t count, const char *names,
                         size_t names_size) {
    uintptr_t bias = 0;
    for (const ElfW(Sym) *symbol = symbols; symbol < symbols + count; symbol++) {
        if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_name >= names_size)
            continue;
        const char *name = names + symbol->st_name;
        if (chars_equal(name, "caml_domain_spawn"))
            bias = (uintptr_t)caml_domain_spawn - symbol->st_value;
        for (size_t i = 0; i < COUNT(functions); i++)
            if (chars_equal(name, functions[i].name)) {
                functions[i].start = symbol->st_value;
                functions[i].size = symbol->st_size;
            }
    }
    for (size_t i = 0; i < COUNT(functions); i++)
        functions[i].start += bias;
}

static bool is_within(size_t offset, size_t size, size_t file_size) {
    return offset <= file_size && size <= file_size - offset;
}

static void read_executable(const char *file, size_t size) {
    const ElfW(Ehdr) *header = (const void *)file;
    if (!is_within(header->e_shoff, header->e_shnum * sizeof(ElfW(Shdr)), size))
        return;
    const ElfW(Shdr) *sections = (const void *)(file + header->e_shoff);
    for (const ElfW(Shdr) *table = sections; table < sections + header->e_shnum; table++) {
        if (table->sh_type != SHT_SYMTAB || table->sh_link >= header->e_shnum)
            continue;
        const ElfW(Shdr) *names = &sections[table->sh_link];
        if (is_within(table->sh_offset, table->sh_size, size) &&
            is_within(names->sh_offset, names->sh_size, size))
            read_symbols((const void *)(file + table->sh_offset),
                         table->sh_size / sizeof(ElfW(Sym)), file + names->sh_offset,
                         names->sh_size);
    }
}

bool ocaml_is_present(void) {
    return caml_domain_spawn;
}

bool ocaml_hides_lock_order(void) {
    return hides_lock_order;
}

void ocaml_start(void) {
    if (!ocaml_is_present())
        return;
    // ThreadSanitizer's own version of the function returns NULL.
    const char *suppressions = __tsan_default_suppressions ? __tsan_default_suppressions() : NULL;
    hides_lock_order = suppressions && chars_find(suppressions, "deadlock:pthread_mutex_lock\n");
    if (&caml_domain_terminated_hook)
        caml_domain_terminated_hook = delay_at_end;
    long fd = syscall(SYS_openat, AT_FDCWD, "/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    long size = syscall(SYS_lseek, fd, 0L, SEEK_END);
    long address = syscall(SYS_mmap, NULL, size, PROT_READ, MAP_PRIVATE, fd, 0L);
    syscall(SYS_close, fd);
    if (address == -1)
        return;
    read_executable((const char *)address, (size_t)size);
    syscall(SYS_munmap, address, size);
}

static const struct runtime_function *function_at(uintptr_t address) {
    for (size_t i = 0; i < COUNT(functions); i++)
        if (address - functions[i].start < functions[i].size)
            return &functions[i];
    return NULL;
}

enum thread_kind ocaml_thread_kind(thread_routine *routine) {
    const struct runtime_function *function = function_at((uintptr_t)routine);
    if (function)
        return function->kind;
    return ocaml_is_present() && functions[0].size == 0 ? THREAD_OCAML : THREAD_C;
}

bool ocaml_is_atomic(const void *address) {
    const struct runtime_function *function = function_at((uintptr_t)address);
    return function && function->kind == THREAD_C;
}
