// Between racebook and the command stands a watcher process. As a subreaper it inherits all that
// the command leaves behind, and nothing else that racebook has started, such as a local server.
#include "client/capture/command.h"

#include "client/capture/hangs.h"
#include "client/capture/memory_kills.h"
#include "common/clock.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LEFTOVER_WAIT_S = 2,
    STATUS_NOT_EXECUTABLE = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_SIGNAL_BASE = 128,
};

// Carries the number of a signal from racebook to the watcher.
#define SIGNAL_RELAY SIGRTMIN

static bool is_stop_request(int number) {
    return number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM;
}

void signals_hold(struct held_signals *signals) {
    static const int passed_on[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigemptyset(&signals->held);
    sigaddset(&signals->held, SIGCHLD);
    sigaddset(&signals->held, SIGNAL_RELAY);
    for (size_t i = 0; i < COUNT(passed_on); i++) {
        struct sigaction action;
        if (sigaction(passed_on[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&signals->held, passed_on[i]);
    }
    sigprocmask(SIG_BLOCK, &signals->held, &signals->mask_before);
    // If it is ignored, children vanish without a status.
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &signals->child_action_before);
}

static void restore_signals(const struct held_signals *signals) {
    sigaction(SIGCHLD, &signals->child_action_before, NULL);
    sigprocmask(SIG_SETMASK, &signals->mask_before, NULL);
}

bool signals_release(const struct held_signals *signals) {
    bool is_interrupted = false;
    for (int number; (number = sigtimedwait(&signals->held, NULL, &(struct timespec){0})) > 0;)
        is_interrupted |= is_stop_request(number);
    restore_signals(signals);
    return is_interrupted;
}

static int shell_status(int wait_status) {
    return WIFSIGNALED(wait_status) ? STATUS_SIGNAL_BASE + WTERMSIG(wait_status)
                                    : WEXITSTATUS(wait_status);
}

// SIGKILL cannot be passed on, so the kernel is asked to.
static pid_t fork_dependent(void) {
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != parent)
            raise(SIGKILL);
    }
    return child;
}

static _Noreturn void become_command(const struct command_launch *command,
                                     const struct held_signals *signals,
                                     struct command_result *result) {
    dup2(command->stdout_fd, STDOUT_FILENO);
    dup2(command->stderr_fd, STDERR_FILENO);
    restore_signals(signals);
    execvpe(command->arguments[0], command->arguments, command->environment);
    result->start_errno = errno;
    _exit(errno == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE);
}

// A signal that reached the watcher too was sent to the whole process group, as a terminal's are.
// The command has had it then, and a second one often means "stop without cleaning up".
static void pass_on(pid_t command, const siginfo_t *received, sigset_t *sent_to_group) {
    if (received->si_signo != SIGNAL_RELAY) {
        sigaddset(sent_to_group, received->si_signo);
        return;
    }
    int number = received->si_value.sival_int;
    if (!sigismember(sent_to_group, number) || getpgid(command) != getpgrp())
        kill(command, number);
    sigdelset(sent_to_group, number);
}

static int wait_for_command(pid_t command, const sigset_t *held) {
    sigset_t sent_to_group;
    sigemptyset(&sent_to_group);
    for (;;) {
        int wait_status;
        for (pid_t ended; (ended = waitpid(-1, &wait_status, WNOHANG)) > 0;)
            if (ended == command)
                return shell_status(wait_status);
        siginfo_t received;
        if (sigwaitinfo(held, &received) > 0 && received.si_signo != SIGCHLD)
            pass_on(command, &received, &sent_to_group);
    }
}

// False if some are left when the time is up, or when a signal says not to wait.
static bool wait_for_leftovers(sigset_t awaited) {
    sigaddset(&awaited, SIGALRM);
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    alarm(LEFTOVER_WAIT_S);
    for (;;) {
        pid_t ended = waitpid(-1, NULL, WNOHANG);
        if (ended < 0)
            return true;
        int number = ended == 0 ? sigwaitinfo(&awaited, NULL) : SIGCHLD;
        if (number == SIGALRM || number == SIGNAL_RELAY)
            return false;
    }
}

static _Noreturn void become_watcher(const struct command_launch *command,
                                     const struct held_signals *signals,
                                     struct command_result *result) {
    // Under another name, a signal sent to racebook by name does not look like one to the group.
    prctl(PR_SET_NAME, "test-watcher");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t child = fork_dependent();
    if (child == 0)
        become_command(command, signals, result);
    if (child < 0) {
        result->start_errno = errno;
        _exit(STATUS_NOT_EXECUTABLE);
    }
    result->pid = child;
    int status = wait_for_command(child, &signals->held);
    result->pid = 0;
    result->has_leftovers = !wait_for_leftovers(signals->held);
    _exit(status);
}

// For ever if `wait_ms` is negative. Returns -1 if none came.
static int await_signal(const sigset_t *held, int64_t wait_ms) {
    struct timespec limit = {wait_ms / MS_PER_S, wait_ms % MS_PER_S * 1000000};
    return sigtimedwait(held, NULL, wait_ms < 0 ? NULL : &limit);
}

static void wait_for_watcher(pid_t watcher, const sigset_t *held, struct hang_watch *hangs,
                             struct command_result *result) {
    int wait_status = 0;
    while (waitpid(watcher, &wait_status, WNOHANG) == 0) {
        int number = await_signal(held, hangs ? hang_watch_check(hangs, watcher) : -1);
        if (number < 0 || number == SIGCHLD)
            continue;
        if (number == SIGTERM && hangs)
            hang_watch_terminate(hangs, watcher, result->pid);
        result->is_interrupted |= is_stop_request(number);
        sigqueue(watcher, SIGNAL_RELAY, (union sigval){.sival_int = number});
    }
    result->status = shell_status(wait_status);
    if (!hangs)
        return;
    hang_watch_finish(hangs);
    // That SIGKILL was racebook's, so it is no status of the command's own.
    if (result->status == STATUS_SIGNAL_BASE + SIGKILL && hang_watch_has_timeout(hangs))
        result->status = 0;
}

bool command_execute(const struct command_launch *command, const struct held_signals *signals,
                     struct command_result *result, struct error *err) {
    struct command_result *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return error_errno(err, "starting %s", command->arguments[0]);
    uint64_t kills_before = memory_kills_count("");
    fflush(NULL);
    pid_t watcher = fork_dependent();
    if (watcher == 0)
        become_watcher(command, signals, shared);
    bool ok = watcher > 0 || error_errno(err, "starting %s", command->arguments[0]);
    if (ok)
        wait_for_watcher(watcher, &signals->held, command->hangs, shared);
    *result = *shared;
    uint64_t kills = memory_kills_count("");
    result->memory_kill_count = kills > kills_before ? kills - kills_before : 0;
    munmap(shared, sizeof *shared);
    return ok;
}
