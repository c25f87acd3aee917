#include "server/symbols/sandbox.h"

#include "tests/unit/check.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MEMORY_BYTES = 64 << 20 };

// The child's status: 0 if `holds` was true in the sandbox.
static int status_confined(bool (*holds)(void)) {
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        struct error err;
        _exit(sandbox_enter(MEMORY_BYTES, 1, &err) && holds() ? 0 : 1);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

static bool opens_no_file(void) {
    return open("/dev/null", O_RDONLY) < 0 && errno == EPERM;
}

static bool makes_no_socket(void) {
    return socket(AF_INET, SOCK_STREAM, 0) < 0 && errno == EPERM;
}

static bool starts_no_program(void) {
    char *const arguments[] = {"false", NULL};
    return execve("/bin/false", arguments, arguments + 1) < 0 && errno == EPERM;
}

static bool keeps_its_limits(void) {
    return setrlimit(RLIMIT_CORE, &(struct rlimit){0}) < 0 && errno == EPERM;
}

static bool can_map(size_t bytes) {
    return mmap(NULL, bytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
}

static bool has_bounded_memory(void) {
    return can_map(MEMORY_BYTES / 8) && !can_map(2 * MEMORY_BYTES);
}

static bool spins(void) {
    for (volatile bool goes_on = true; goes_on;)
        continue;
    return true;
}

static void test_denials(void **state) {
    (void)state;
    assert_int_equal(status_confined(opens_no_file), 0);
    assert_int_equal(status_confined(makes_no_socket), 0);
    assert_int_equal(status_confined(starts_no_program), 0);
    assert_int_equal(status_confined(keeps_its_limits), 0);
    assert_int_equal(status_confined(has_bounded_memory), 0);
}

static void test_time_runs_out(void **state) {
    (void)state;
    int status = status_confined(spins);
    assert_true(WIFSIGNALED(status));
    assert_int_equal(WTERMSIG(status), SIGXCPU);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_denials),
        cmocka_unit_test(test_time_runs_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
