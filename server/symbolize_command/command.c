#include "server/symbolize_command/command.h"

#include "common/file.h"
#include "server/symbolize_command/batch.h"
#include "server/tsan/decoder.h"

#include <fcntl.h>
#include <getopt.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    STATUS_USAGE = 2,
    BATCH_BYTES = 4 << 20,
    READ_BYTES = 64 << 10,
    IDLE_MS = 200, // A writer that pauses this long has its lines shown.
};

static const char usage[] =
    "Usage: racebook symbolize [--binary FILE]... [FILE]\n"
    "\n"
    "Copies FILE or standard input, giving functions readable names, files and lines.\n"
    "It understands ThreadSanitizer logs, `perf script` output, folded stacks and\n"
    "one address a line.\n"
    "\n"
    "Files that the input names by a full path are found without --binary.\n"
    "\n"
    "  --binary FILE  an executable, library or debug file to look addresses up in\n";

struct command {
    struct catalog *catalog;
    struct buffer pending;
};

// Writes the first `len` pending bytes and drops them.
static bool flush(struct command *command, size_t len, struct error *err) {
    struct buffer *pending = &command->pending;
    if (len == 0)
        return true;
    SCOPED(buffer_release) struct buffer out = {0};
    symbolize_batch(command->catalog, (struct str){pending->ptr, len}, &out);
    memmove(pending->ptr, pending->ptr + len, pending->len - len);
    buffer_resize(pending, pending->len - len);
    return fd_write(STDOUT_FILENO, buffer_str(&out), "standard output", err);
}

// A batch ends after a line, and after a stack if it can.
static size_t batch_len(struct str pending) {
    size_t blank = str_find_last(pending, STR("\n\n"));
    if (pending.len >= BATCH_BYTES && blank != STR_NOWHERE)
        return blank + 2;
    size_t end = str_find_last(pending, STR("\n"));
    if (end != STR_NOWHERE)
        return end + 1;
    return pending.len >= BATCH_BYTES ? pending.len : 0;
}

static bool take_text(void *state, struct str text, struct error *err) {
    struct command *command = state;
    buffer_add(&command->pending, text);
    return command->pending.len < BATCH_BYTES ||
           flush(command, batch_len(buffer_str(&command->pending)), err);
}

static void command_release(struct command *command) {
    buffer_release(&command->pending);
}

static bool copy(struct catalog *catalog, int fd, const char *name, struct error *err) {
    SCOPED(command_release) struct command command = {.catalog = catalog};
    SCOPED(decoder_release) struct decoder *decoder = NULL;
    char bytes[READ_BYTES];
    ssize_t got = read(fd, bytes, sizeof(bytes));
    // Plain text skips the decoder, whose limit is too low for a profile.
    if (got > 0 && !encoding_is_plain((struct str){bytes, (size_t)got}))
        decoder = decoder_create((struct text_sink){.state = &command, .write = take_text});
    for (; got > 0; got = read(fd, bytes, sizeof(bytes))) {
        struct str piece = {bytes, (size_t)got};
        if (!(decoder ? decoder_feed(decoder, piece, err) : take_text(&command, piece, err)))
            return error_wrap(err, "%s", name);
        if (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, IDLE_MS) == 0 &&
            !flush(&command, batch_len(buffer_str(&command.pending)), err))
            return false;
    }
    if (got < 0)
        return error_errno(err, "reading %s", name);
    if (decoder && !decoder_end(decoder, err))
        return error_wrap(err, "%s", name);
    return flush(&command, command.pending.len, err);
}

static bool run(int argc, char **argv, struct catalog *catalog, struct error *err) {
    static const struct option options[] = {
        {"binary", required_argument, NULL, 'b'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    opterr = 0;
    for (int option = 0; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        if (option == 'h')
            return fd_write(STDOUT_FILENO, str_from(usage), "standard output", err);
        if (option == '?' && optopt != 0 && optopt != 'h')
            return error_set(err, ERR_INVALID, "-%c is not an option; see --help", optopt);
        if (option != 'b')
            return error_set(err, ERR_INVALID, "%s %s; see --help", argv[optind - 1],
                             option == ':' ? "needs a file" : "is not an option");
        if (!catalog_add(catalog, optarg, err))
            return false;
    }
    if (argc - optind > 1)
        return error_set(err, ERR_INVALID, "give one input, and each binary after --binary");
    if (optind == argc || strcmp(argv[optind], "-") == 0)
        return copy(catalog, STDIN_FILENO, "standard input", err);
    SCOPED(fd_release) int fd = open(argv[optind], O_RDONLY | O_CLOEXEC);
    return fd < 0 ? error_errno(err, "opening %s", argv[optind])
                  : copy(catalog, fd, argv[optind], err);
}

int symbolize_main(int argc, char **argv) {
    SCOPED(catalog_release) struct catalog catalog = {.resolver = resolver_create()};
    struct error err;
    if (run(argc, argv, &catalog, &err))
        return 0;
    fprintf(stderr, "racebook symbolize: %s\n", err.text);
    return STATUS_USAGE;
}
