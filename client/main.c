// racebook: finds the command, opens a session for it and returns its status.
#include "client/commands/baseline_file.h"
#include "client/commands/table.h"
#include "client/upload/exports.h"
#include "common/local_server.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static void do_nothing(UNUSED int number) {
}

static void prepare_process(void) {
    // Otherwise a file that is opened later would get the output. The tests still find them closed.
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            (void)!open("/dev/null", O_RDWR | O_CLOEXEC);
    // A reader that leaves must not cost the upload. Tests would inherit SIG_IGN, but no handler.
    if (signal(SIGPIPE, do_nothing) == SIG_IGN)
        signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
}

static bool asks_for_json(char **words) {
    for (; *words && strcmp(*words, "--") != 0; words++)
        if (strcmp(*words, "--json") == 0)
            return true;
    return false;
}

static int fail_usage(struct session *session, const struct command *command,
                      const struct error *err) {
    session_fail(session, STATUS_USAGE, err);
    if (command)
        terminal_print(&session->log, STYLE_PLAIN, "usage: racebook %s [options] %s\n",
                       command->name, command->operands);
    terminal_print(&session->log, STYLE_FAINT, "`racebook %s%s--help` says more\n",
                   command ? command->name : "", command ? " " : "");
    return STATUS_USAGE;
}

// `words` start with the program's name, and the command's follows.
static int run_command(struct session *session, const struct command *command, char **words) {
    struct error err = {0};
    if (!command->run) {
        words[0] = "racebook-server";
        signal(SIGPIPE, SIG_DFL);
        return local_server_exec(words, &err) ? STATUS_OK
                                              : session_fail(session, STATUS_FAILED, &err);
    }
    if (!options_parse(&session->arena, &command->syntax, words + 2, &session->options, &err))
        return fail_usage(session, command, &err);
    if (session->options.help) {
        command_print_help(command);
        return STATUS_OK;
    }
    session->out = terminal_open(session->options.json ? stderr : stdout);
    if (!session_open(session, &err)) {
        exports_remove(session);
        return session_fail(session, STATUS_USAGE, &err);
    }
    // A command that judges by the file, or writes it, meets the same failure and reports it.
    if ((command->syntax.groups & OPTIONS_BASELINE) && !baseline_file_mirror(session, &err) &&
        !(command->syntax.groups & OPTIONS_PRIVACY))
        session_warn(session, "%s", err.text);
    return command->run(session);
}

static int dispatch(struct session *session, char **words) {
    struct str first = str_from(words[1]);
    if (str_equal(first, STR("help")) && words[2])
        return dispatch(session, (char *[]){words[0], words[2], "--help", NULL});
    const struct command *command = command_find(first);
    if (command)
        return run_command(session, command, words);
    if (str_equal(first, STR("--version"))) {
        puts("racebook " RACEBOOK_VERSION);
        return STATUS_OK;
    }
    if (!words[1] || str_equal(first, STR("--help")) || str_equal(first, STR("-h")) ||
        str_equal(first, STR("help"))) {
        commands_print_help(words[1] ? stdout : stderr);
        return words[1] ? STATUS_OK : STATUS_USAGE;
    }
    struct error err;
    error_fill(&err, ERR_INVALID, "unknown command %s%s", words[1],
               words[1][0] == '-' ? "; options follow the command" : "");
    session->options.json = asks_for_json(words + 1);
    return fail_usage(session, NULL, &err);
}

// A result that was lost on a full disk is no success. A reader that had enough is no failure.
static bool has_lost_output(void) {
    struct pollfd output = {.fd = STDOUT_FILENO};
    bool has_failed = fflush(stdout) != 0 || ferror(stdout);
    return has_failed && !(poll(&output, 1, 0) > 0 && (output.revents & (POLLERR | POLLHUP)));
}

static int status_for_bisect(int status) {
    if (status == STATUS_INCONCLUSIVE)
        return STATUS_BISECT_SKIP;
    return status == STATUS_OK || status == STATUS_RACES ? status : STATUS_BISECT_STOP;
}

int main(int argc, char **argv) {
    if (argc < 1)
        return STATUS_USAGE;
    prepare_process();
    setvbuf(stderr, NULL, _IOLBF, 0);
    SCOPED(session_release) struct session session = {.log = terminal_open(stderr)};
    int status = dispatch(&session, argv);
    if (has_lost_output()) {
        terminal_note(&session.log, STYLE_BAD, "error",
                      STR("the output could not be written in full"));
        status = status == STATUS_OK ? STATUS_FAILED : status;
    }
    return session.options.bisect ? status_for_bisect(status) : status;
}
