// How a test program was started, for the command that runs it again.
#include "client/probe/events.h"
#include "client/probe/probe.h"
#include "common/attributes.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/syscall.h>
#include <unistd.h>

#define CRAM_TEMPORARY "$TMPDIR=" // It ends BUILD_PATH_PREFIX_MAP.

enum { ANCESTORS_MAX = 16 };

static void write_text(long fd, enum probe_event_type type, const char *text) {
    events_write(fd, type, text, chars_length(text));
}

// Any other value may be a secret, so only the name is told.
static void describe_variable(long fd, const char *entry) {
    static const char *const with_value[] = {PROBE_TEST_VARIABLES,
                                             "DUNE_SOURCEROOT=", "BUILD_PATH_PREFIX_MAP="};
    size_t length = 0;
    while (entry[length] && entry[length] != '=')
        length++;
    for (size_t i = 0; i < COUNT(with_value); i++)
        if (chars_after(entry, with_value[i]))
            length = chars_length(entry);
    events_write(fd, EVENT_VARIABLE, entry, length);
}

// Gives the length of the text, which ends in a NUL.
static size_t read_of_process(uint64_t pid, const char *name, char *out, size_t size) {
    char digits[NUMBER_MAX_BYTES];
    CHARS_JOIN(out, size, "/proc/", chars_number(digits, pid), "/", name);
    long fd = syscall(SYS_openat, AT_FDCWD, out, O_RDONLY | O_CLOEXEC);
    long length = fd < 0 ? 0 : syscall(SYS_read, fd, out, size - 1);
    if (fd >= 0)
        syscall(SYS_close, fd);
    length = length > 0 ? length : 0;
    out[length] = '\0';
    return (size_t)length;
}

// ctest tells a test nothing of its name, but logs it with the command that it started.
static void describe_ctest(long fd) {
    char text[4 * PATH_MAX];
    uint64_t child = 0, pid = (uint64_t)syscall(SYS_getpid);
    for (int i = 0; i < ANCESTORS_MAX && read_of_process(pid, "stat", text, sizeof text); i++) {
        if (child && chars_find(text, " (ctest) ")) {
            events_write(fd, EVENT_CTEST_COMMAND, text,
                         read_of_process(child, "cmdline", text, sizeof text));
            return;
        }
        // "PID (NAME) STATE PARENT ..."
        const char *at = chars_find(text, ") ");
        child = pid;
        pid = 0;
        for (at = at ? at + sizeof ") S" : ""; *at >= '0' && *at <= '9'; at++)
            pid = pid * 10 + (uint64_t)(*at - '0');
    }
}

// dune tells a cram test nothing of its name, but writes its commands to 1.sh, 2.sh and so on,
// beside the test's temporary folder. Those are soon removed.
static void describe_cram(long fd, const char *temporary) {
    char text[PROBE_CRAM_MAX_BYTES], path[PATH_MAX], digits[NUMBER_MAX_BYTES];
    // The temporary folder itself may not exist.
    const char *name = chars_find(temporary, "/");
    size_t length = 0, folder_length = name ? (size_t)(name - temporary) : sizeof path;
    if (folder_length >= sizeof path)
        return;
    CHARS_JOIN(path, folder_length + 1, temporary);
    for (uint64_t number = 1; length < sizeof text; number++) {
        CHARS_JOIN(path + folder_length, sizeof path - folder_length, "/",
                   chars_number(digits, number), ".sh");
        long script = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
        if (script < 0)
            break;
        long count = syscall(SYS_read, script, text + length, sizeof text - length);
        length += count > 0 ? (size_t)count : 0;
        syscall(SYS_close, script);
    }
    events_write(fd, EVENT_CRAM_COMMANDS, text, length);
}

void launch_describe(long fd, char **arguments, char **environment) {
    char input[PATH_MAX];
    write_text(fd, EVENT_INPUT, read_link("/proc/self/fd/0", input, sizeof input));
    for (char **argument = arguments; *argument; argument++)
        write_text(fd, EVENT_ARGUMENT, *argument);
    for (char **entry = environment; entry && *entry; entry++)
        describe_variable(fd, *entry);
    if (environment_get(environment, "CTEST_INTERACTIVE_DEBUG_MODE=") ||
        environment_get(environment, "DART_TEST_FROM_DART="))
        describe_ctest(fd);
    const char *map = environment_get(environment, "BUILD_PATH_PREFIX_MAP=");
    const char *cram = map ? chars_find(map, CRAM_TEMPORARY) : NULL;
    if (cram && chars_find(map, PROBE_CRAM_ROOT))
        describe_cram(fd, chars_after(cram, CRAM_TEMPORARY));
}
