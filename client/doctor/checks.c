#include "client/doctor/checks.h"
#include "client/capture/command.h"
#include "common/file.h"

#include <stdarg.h>
#include <sys/mman.h>
#include <unistd.h>

enum { DETAIL_MAX_BYTES = 2048, OUTPUT_MAX_BYTES = 16 << 10 };

void doctor_add_result(struct doctor *doctor, const char *name, enum health health, const char *fix,
                       const char *format, ...) {
    char detail[DETAIL_MAX_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    struct arena *arena = &doctor->session->arena;
    VEC_PUSH(
        arena, &doctor->results,
        (struct check_result){name, health, arena_copy(arena, str_trim(str_from(detail))), fix});
}

struct str doctor_read_output(struct doctor *doctor, int fd) {
    char bytes[OUTPUT_MAX_BYTES];
    ssize_t count = pread(fd, bytes, sizeof bytes, 0);
    return arena_copy(&doctor->session->arena,
                      str_trim((struct str){bytes, count > 0 ? (size_t)count : 0}));
}

bool doctor_run_tool(struct doctor *doctor, char *const *arguments, struct str *output) {
    SCOPED(fd_release) int fd = memfd_create("output", MFD_CLOEXEC);
    struct command_result result = {0};
    struct held_signals signals;
    struct error err;
    signals_hold(&signals);
    bool has_run =
        fd >= 0 && command_execute(&(struct command_launch){arguments, environ, fd, fd, NULL},
                                   &signals, &result, &err);
    if (signals_release(&signals) || result.is_interrupted)
        raise(SIGINT);
    *output = doctor_read_output(doctor, fd);
    return has_run && result.status == 0;
}
