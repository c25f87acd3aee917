// What the probe does when a program starts.
#include "client/probe/events.h"
#include "client/probe/next.h"
#include "client/probe/probe.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((weak)) const char *gnu_get_libc_version(void);

// For a test that replaces ASAN_OPTIONS.
EXPORT const char *__asan_default_options(void) {
    return PROBE_ASAN_OPTIONS;
}

struct probe probe;

static bool find_folder(void) {
    Dl_info self;
    if (!dladdr(&probe, &self) || !self.dli_fname)
        return false;
    const char *name = chars_find(self.dli_fname, "/" PROBE_NAME);
    if (!name || name - self.dli_fname >= PROBE_FOLDER_MAX_BYTES)
        return false;
    CHARS_JOIN(probe.folder, (size_t)(name - self.dli_fname) + 1, self.dli_fname);
    return true;
}

// TSan reads its options from the kernel's copy of the environment, and clang's runtime takes no
// defaults from another library. So a program whose options were replaced starts once more, with
// racebook's around its own. Returns if there is no need or no way.
static void restart_with_options(const char *executable, char **arguments, char **environment) {
    char forced[sizeof PROBE_FORCED_OPTIONS + sizeof probe.folder + sizeof PROBE_OPTIONS_END];
    CHARS_JOIN(forced, sizeof forced, PROBE_FORCED_OPTIONS, probe.folder, PROBE_OPTIONS_END);
    const char *given = environment_get(environment, "TSAN_OPTIONS=");
    given = given ? given : "";
    const char *found = chars_find(given, forced);
    bool is_run_by_loader = getauxval(AT_BASE) == 0; // Then the executable is the loader.
    if ((found && !found[chars_length(forced)]) || is_run_by_loader)
        return;
    size_t size =
        sizeof "TSAN_OPTIONS=" PROBE_DEFAULT_OPTIONS + chars_length(given) + sizeof forced;
    char *entry = __builtin_alloca(size);
    CHARS_JOIN(entry, size, "TSAN_OPTIONS=" PROBE_DEFAULT_OPTIONS, given, forced);
    char **amended = __builtin_alloca((environment_count(environment) + 2) * sizeof(char *));
    environment_replace(amended, environment, "TSAN_OPTIONS=", entry);
    syscall(SYS_execve, executable, arguments, amended);
    // It has no name any more, or never had one.
    syscall(SYS_execve, "/proc/self/exe", arguments, amended);
}

static bool is_provoking_wanted(char **environment) {
    char path[sizeof probe.folder + sizeof PROBE_NO_PROVOKE];
    CHARS_JOIN(path, sizeof path, probe.folder, "/" PROBE_NO_PROVOKE);
    const char *setting = environment_get(environment, PROBE_PROVOKE_VARIABLE "=");
    bool is_turned_off = setting && chars_equal(setting, "0");
    return !is_turned_off && syscall(SYS_faccessat, AT_FDCWD, path, F_OK) != 0;
}

static void start_with_tsan(runtime_start *start_tsan, char **arguments, char **environment) {
    char executable[PATH_MAX];
    read_link("/proc/self/exe", executable, sizeof executable);
    restart_with_options(executable, arguments, environment);
    const char *may_die = environment_get(environment, PROBE_MAY_DIE_VARIABLE "=");
    bool is_tool = toolchain_includes(executable);
    const char *adjusted = detail_adjust(environment, start_tsan, is_tool);
    record_start(start_tsan, executable, may_die && *may_die);
    detail_restore(environment, adjusted);
    if (!probe.record)
        return;
    int errno_before = errno;
    probe.precedes_tsan = next_prepare_tsan();
    if (is_tool) {
        toolchain_start(executable);
    } else {
        events_start(arguments, environment);
        threads_start(is_provoking_wanted(environment));
        exit_wait_start(environment_get(environment, "TSAN_OPTIONS="));
    }
    errno = errno_before;
}

__attribute__((constructor)) static void start(int count, char **arguments, char **environment) {
    (void)count;
    // Only glibc passes a constructor these arguments.
    if (!gnu_get_libc_version || !find_folder())
        return;
    runtime_start *start_tsan = runtime_find();
    next_prepare();
    if (start_tsan)
        start_with_tsan(start_tsan, arguments, environment);
    exec_hide_probe(environment);
}

__attribute__((destructor)) static void finish(void) {
    toolchain_finish();
    record_stage(STAGE_EXITED);
}
