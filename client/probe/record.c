// The record of a program with TSan: what it loaded, and how it ended.
#include "client/probe/probe.h"
#include "common/attributes.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <linux/limits.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

__attribute__((weak)) void __sanitizer_set_report_path(const char *path);
__attribute__((weak)) void __sanitizer_set_death_callback(void (*callback)(void));
// OCaml's executables export their runtime. Only whether these exist matters.
__attribute__((weak)) void caml_interprete(void);
__attribute__((weak)) void caml_domain_spawn(void);
__attribute__((weak)) void caml_tsan_exit_on_raise(void);

enum { FILE_MAX_BYTES = PROBE_FOLDER_MAX_BYTES + 2 * PROBE_BUILD_ID_MAX_BYTES + 32 };

const char *read_link(const char *link, char *out, size_t size) {
    long length = syscall(SYS_readlinkat, AT_FDCWD, link, out, size - 1);
    out[length > 0 ? length : 0] = '\0';
    return out;
}

static void write_text(long fd, const char *text) {
    syscall(SYS_write, fd, text, chars_length(text) + 1);
}

static size_t round_up(size_t size, size_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

static void find_build_id_in_notes(const unsigned char *at, size_t size, size_t alignment,
                                   char *hex) {
    while (size >= sizeof(ElfW(Nhdr))) {
        const ElfW(Nhdr) *note = (const void *)at;
        size_t start = round_up(sizeof *note + note->n_namesz, alignment);
        size_t end = round_up(start + note->n_descsz, alignment);
        if (end > size)
            return;
        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof ELF_NOTE_GNU &&
            chars_after((const char *)(note + 1), ELF_NOTE_GNU) &&
            note->n_descsz <= PROBE_BUILD_ID_MAX_BYTES) {
            for (size_t i = 0; i < note->n_descsz; i++) {
                *hex++ = "0123456789abcdef"[at[start + i] >> 4];
                *hex++ = "0123456789abcdef"[at[start + i] & 15];
            }
            *hex = '\0';
            return;
        }
        at += end;
        size -= end;
    }
}

// A sandbox, or the test itself, may remove the binary before the client reads it.
static void keep_binary(const char *path, const char *build_id) {
    static const char *const folders[] = {"/" PROBE_KEPT "/", "/" PROBE_LINKED "/"};
    if (!*build_id || chars_after(path, "/usr/lib") || chars_after(path, "/lib") ||
        chars_after(path, probe.folder))
        return;
    for (size_t i = 0; i < COUNT(folders); i++) {
        char link[FILE_MAX_BYTES];
        CHARS_JOIN(link, sizeof link, probe.folder, folders[i], build_id);
        if (syscall(SYS_linkat, AT_FDCWD, path, AT_FDCWD, link, AT_SYMLINK_FOLLOW) == 0 ||
            errno == EEXIST)
            return;
    }
}

static int record_module(struct dl_phdr_info *module, size_t size, void *fd) {
    (void)size;
    char build_id[2 * PROBE_BUILD_ID_MAX_BYTES + 1];
    build_id[0] = '\0';
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        const void *notes = (const void *)(module->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_NOTE)
            find_build_id_in_notes(notes, segment->p_memsz, segment->p_align == 8 ? 8 : 4,
                                   build_id);
    }
    write_text(*(long *)fd, module->dlpi_name);
    write_text(*(long *)fd, build_id);
    keep_binary(*module->dlpi_name ? module->dlpi_name : "/proc/self/exe", build_id);
    return 0;
}

static bool is_recorded_process(void) {
    return probe.record && probe.record->pid == syscall(SYS_getpid);
}

enum probe_stage record_stage(enum probe_stage stage) {
    if (!is_recorded_process())
        return stage;
    enum probe_stage before = (enum probe_stage)probe.record->stage;
    probe.record->stage = (int32_t)stage;
    return before;
}

static void on_tsan_death(void) {
    probe.record->has_tsan_died = true;
}

// A mapping outlives closed descriptors, dropped privileges and chroot, and the program has no
// descriptor more than it would have had.
static long create_record(const char *stem, const char *executable, bool may_die) {
    char path[PATH_MAX];
    CHARS_JOIN(path, sizeof path, stem, PROBE_RECORD);
    long fd = syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return -1;
    syscall(SYS_flock, fd, LOCK_EX);
    struct probe_record record = {
        .pid = (int32_t)syscall(SYS_getpid),
        .parent_pid = (int32_t)syscall(SYS_getppid),
        .stage = STAGE_STARTING,
        .may_die = may_die,
        // Before domains only C code could race, so there a link with TSan is all that it takes.
        .has_plain_ocaml = caml_interprete || (caml_domain_spawn && !caml_tsan_exit_on_raise),
    };
    if (syscall(SYS_write, fd, &record, sizeof record) == sizeof record) {
        long address =
            syscall(SYS_mmap, NULL, sizeof record, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0L);
        probe.record = address == -1 ? NULL : (void *)address;
    }
    write_text(fd, syscall(SYS_getcwd, path, sizeof path) > 0 ? path : "");
    write_text(fd, executable);
    write_text(fd, read_link("/proc/self/fd/1", path, sizeof path));
    return fd;
}

static void log_to(const char *stem, const char *suffix) {
    char path[FILE_MAX_BYTES];
    CHARS_JOIN(path, sizeof path, stem, suffix);
    if (__sanitizer_set_report_path)
        __sanitizer_set_report_path(path);
}

// A runtime that cannot be given a path of its own would write over the log of the program that had
// this pid before it.
static void set_aside_stray_log(const char *pid, const char *time) {
    char path[FILE_MAX_BYTES], aside[FILE_MAX_BYTES];
    CHARS_JOIN(path, sizeof path, probe.folder, "/" PROBE_STRAY_LOG ".", pid);
    CHARS_JOIN(aside, sizeof aside, path, "-", time);
    syscall(SYS_renameat2, AT_FDCWD, path, AT_FDCWD, aside, 0);
}

void record_start(runtime_start *start_tsan, const char *executable, bool may_die) {
    int errno_before = errno;
    // The time is in the name because a program that another one execs has the same pid.
    struct timespec now;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    char *stem = probe.stem, digits[2][NUMBER_MAX_BYTES];
    const char *pid = chars_number(digits[0], (uint64_t)syscall(SYS_getpid));
    const char *time =
        chars_number(digits[1], (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec);
    CHARS_JOIN(stem, sizeof probe.stem, probe.folder, "/", pid, "-", time);
    if (!__sanitizer_set_report_path)
        set_aside_stray_log(pid, time);
    long fd = create_record(stem, executable, may_die);
    if (fd >= 0) {
        log_to(stem, PROBE_START_LOG);
        start_tsan();
        log_to(stem, PROBE_LOG);
        dl_iterate_phdr(record_module, &fd);
        syscall(SYS_close, fd);
    }
    if (probe.record) {
        if (__sanitizer_set_death_callback)
            __sanitizer_set_death_callback(on_tsan_death);
        crash_prepare(stem);
        signals_watch();
        record_stage(STAGE_RUNNING);
    }
    errno = errno_before;
}
