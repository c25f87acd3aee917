#include "client/context/git.h"

#include "common/buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_ARGUMENTS = 20, READ_BYTES = 64 << 10 };

struct git_job git_start(const char *folder, const char *const arguments[]) {
    const char *words[MAX_ARGUMENTS + 1] = {"git", "--no-optional-locks", "-C", folder};
    for (size_t count = 4; *arguments && count < MAX_ARGUMENTS; count++)
        words[count] = *arguments++;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return (struct git_job){.pid = -1, .output_fd = -1};

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    struct git_job job = {.output_fd = ends[0]};
    if (posix_spawnp(&job.pid, "git", &actions, NULL, (char *const *)words, environ) != 0)
        job.pid = -1;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    return job;
}

bool git_finish(struct arena *arena, struct git_job job, struct str *output) {
    SCOPED(buffer_release) struct buffer bytes = {0};
    ssize_t got;
    do {
        got = read(job.output_fd, buffer_reserve(&bytes, READ_BYTES), READ_BYTES);
        if (got > 0)
            buffer_resize(&bytes, bytes.len + (size_t)got);
    } while (got > 0 || (got < 0 && errno == EINTR));
    close(job.output_fd);
    *output = arena_copy(arena, buffer_str(&bytes));

    int status = -1;
    while (job.pid > 0 && waitpid(job.pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return got == 0 && status == 0;
}

bool git_run(struct arena *arena, const char *folder, const char *const arguments[],
             struct str *output) {
    return git_finish(arena, git_start(folder, arguments), output);
}

struct str git_resolve(struct arena *arena, const char *folder, struct str revision) {
    const char *peeled = arena_format(arena, "%.*s^{commit}", STR_ARG(revision)).ptr;
    struct str output = {0};
    bool ok = peeled[0] != '-' &&
              git_run(arena, folder, GIT_ARGS("rev-parse", "--quiet", "--verify", peeled), &output);
    return arena_copy(arena, ok ? str_trim(output) : STR(""));
}
