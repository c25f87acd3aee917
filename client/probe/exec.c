// The libc functions that start a program or end one without destructors. The probe's versions put
// it back into an environment that has lost it, as with `env -i`, and mark the record.
// They may run in a signal handler or after vfork, so they use only the stack.
#include "client/probe/next.h"
#include "client/probe/probe.h"

#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#define PRELOAD "LD_PRELOAD="
// Stands before a probe that was put back. The loader skips blanks.
#define PUT_BACK "   "

struct call {
    enum function function;
    const char *path;
    char *const *arguments;
    int fd;
    pid_t *pid;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
};

void exec_hide_probe(char **environment) {
    size_t count = environment_count(environment);
    char *entry = count > 0 ? environment[count - 1] : NULL;
    const char *value = entry ? chars_after(entry, PRELOAD) : NULL;
    const char *added = value ? chars_find(value, PUT_BACK "/") : NULL;
    if (added && added == value)
        environment[count - 1] = NULL;
    else if (added)
        entry[added - entry] = '\0';
}

static int call_next(const struct call *call, char *const *environment) {
    if (call->function == NEXT_posix_spawn || call->function == NEXT_posix_spawnp)
        return NEXT_LIKE(call->function, posix_spawn)(
            call->pid, call->path, call->actions, call->attributes, call->arguments, environment);
    enum probe_stage before = record_stage(STAGE_LEFT);
    int result = call->function == NEXT_fexecve
                     ? NEXT(fexecve)(call->fd, call->arguments, environment)
                     : NEXT_LIKE(call->function, execve)(call->path, call->arguments, environment);
    record_stage(before);
    return result;
}

static int call_with_probe(const struct call *call, char *const *environment) {
    const char *given = environment_get(environment, PRELOAD);
    given = given ? given : "";
    // Another probe is that of a racebook within this one's command, which takes over.
    if (!probe.folder[0] || chars_find(given, "/" PROBE_NAME))
        return call_next(call, environment);
    size_t size =
        sizeof PRELOAD PUT_BACK "/" PROBE_NAME + chars_length(given) + sizeof probe.folder;
    char *entry = __builtin_alloca(size);
    CHARS_JOIN(entry, size, PRELOAD, given, PUT_BACK, probe.folder, "/", PROBE_NAME);
    char **amended = __builtin_alloca((environment_count(environment) + 2) * sizeof(char *));
    environment_replace(amended, environment, PRELOAD, entry);
    return call_next(call, amended);
}

static int call_exec(enum function function, const char *path, char *const *arguments,
                     char *const *environment) {
    struct call call = {.function = function, .path = path, .arguments = arguments};
    return call_with_probe(&call, environment);
}

static int call_exec_list(enum function function, const char *path, const char *first, va_list rest,
                          bool has_environment) {
    va_list counted;
    va_copy(counted, rest);
    size_t count = 0;
    for (const char *argument = first; argument; argument = va_arg(counted, const char *))
        count++;
    va_end(counted);
    char **arguments = __builtin_alloca((count + 1) * sizeof(char *));
    arguments[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        arguments[i] = va_arg(rest, char *);
    return call_exec(function, path, arguments, has_environment ? va_arg(rest, char **) : environ);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved.

EXPORT int execve(const char *path, char *const arguments[], char *const environment[]) {
    return call_exec(NEXT_execve, path, arguments, environment);
}

EXPORT int execv(const char *path, char *const arguments[]) {
    return call_exec(NEXT_execve, path, arguments, environ);
}

EXPORT int execvpe(const char *file, char *const arguments[], char *const environment[]) {
    return call_exec(NEXT_execvpe, file, arguments, environment);
}

EXPORT int execvp(const char *file, char *const arguments[]) {
    return call_exec(NEXT_execvpe, file, arguments, environ);
}

EXPORT int fexecve(int fd, char *const arguments[], char *const environment[]) {
    struct call call = {.function = NEXT_fexecve, .fd = fd, .arguments = arguments};
    return call_with_probe(&call, environment);
}

#define DEFINE_EXEC_LIST(name, function, has_environment)                                          \
    EXPORT int name(const char *path, const char *first, ...) {                                    \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = call_exec_list(function, path, first, rest, has_environment);                 \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }
DEFINE_EXEC_LIST(execl, NEXT_execve, false)
DEFINE_EXEC_LIST(execle, NEXT_execve, true)
DEFINE_EXEC_LIST(execlp, NEXT_execvpe, false)

#define DEFINE_SPAWN(name, function)                                                               \
    EXPORT int name(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,       \
                    const posix_spawnattr_t *attributes, char *const arguments[],                  \
                    char *const environment[]) {                                                   \
        struct call call = {function, path, arguments, -1, pid, actions, attributes};              \
        return call_with_probe(&call, environment);                                                \
    }
DEFINE_SPAWN(posix_spawn, NEXT_posix_spawn)
DEFINE_SPAWN(posix_spawnp, NEXT_posix_spawnp)

// With TSan linked into the program, it has written its count of reports before this is called.
EXPORT void _exit(int status) {
    toolchain_finish();
    bool has_waited = exit_wait();
    record_stage(has_waited && !probe.precedes_tsan ? STAGE_LEFT : STAGE_EXITED);
    NEXT(_exit)(status);
    __builtin_unreachable();
}

#define DEFINE_UNSEEN_EXIT(name)                                                                   \
    EXPORT void name(int status) {                                                                 \
        record_stage(STAGE_LEFT);                                                                  \
        NEXT(name)(status);                                                                        \
        __builtin_unreachable();                                                                   \
    }
DEFINE_UNSEEN_EXIT(_Exit)
DEFINE_UNSEEN_EXIT(quick_exit)

// Its parent leaves by a call inside libc. Only on a failure does the recorded process return.
EXPORT int daemon(int keeps_folder, int keeps_descriptors) {
    enum probe_stage before = record_stage(STAGE_LEFT);
    int result = NEXT(daemon)(keeps_folder, keeps_descriptors);
    record_stage(before);
    return result;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
