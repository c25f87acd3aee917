#include "server/tsan/fatal.h"

#include "common/attributes.h"

#include <string.h>

static const char aslr[] =
    "Address randomization is too wide for this runtime: run `sudo sysctl vm.mmap_rnd_bits=28`, "
    "or start the tests with `setarch -R`.";
static const char address_space[] =
    "It needs terabytes of address space: lift `ulimit -v` and any other limit on memory.";
static const char suppressions[] =
    "Check the file named by suppressions= in TSAN_OPTIONS: it needs an absolute path, and one "
    "KIND:PATTERN a line.";

// The ways in which such a line starts.
static const char *const openings[] = {
    "FATAL: ThreadSanitizer",
    "ERROR: ThreadSanitizer",
    "ThreadSanitizer:DEADLYSIGNAL",
    "ThreadSanitizer: CHECK failed",
    "ThreadSanitizer CHECK failed",
    "ThreadSanitizer: ERROR",
    "ThreadSanitizer: nested bug",
    "ThreadSanitizer: starting new threads after multi-threaded fork",
    "ThreadSanitizer: main thread finished with ignores enabled",
    "ThreadSanitizer: thread T",
    "ThreadSanitizer: can't find longjmp buf",
    "ThreadSanitizer: failed to read suppressions",
    "ThreadSanitizer: failed to parse suppressions",
    "ThreadSanitizer: failed to allocate",
    "ThreadSanitizer: failed to mmap",
    "ThreadSanitizer: incorrect value for ",
    "ThreadSanitizer: unsupported ",
    "ThreadSanitizer: Thread limit",
    "ThreadSanitizer: internal allocator",
    "ERROR: expected '=' in TSAN_OPTIONS",
};

// The first row whose text the line holds applies.
static const struct {
    const char *text, *cure;
    bool is_crash;
} causes[] = {
    {"personality",
     "The runtime was not allowed to turn address randomization off: run `sudo sysctl "
     "vm.mmap_rnd_bits=28` on the host, or let the container call personality(2).",
     false},
    {"unexpected memory mapping", aslr, false},
    {"memory layout", aslr, false},
    {"unsupported VMA range", "Use a newer compiler, or a kernel with 48-bit addresses.", false},
    {"shadow memory", address_space, false},
    {"failed to allocate", address_space, false},
    {"suppressions", suppressions, false},
    {"history_size", "Set history_size in TSAN_OPTIONS to 7 or less.", false},
    {"expected '='", "Write TSAN_OPTIONS as NAME=VALUE items, and quote a value with a space.",
     false},
    {"Can't open file", "Give log_path in TSAN_OPTIONS a folder that can be written.", false},
    {"multi-threaded fork",
     "Fork before starting threads, or add die_after_fork=0 to TSAN_OPTIONS.", false},
    {"DEADLYSIGNAL", "", true},
    {"on unknown address", "", true},
    {"stack-overflow", "", true},
};

static size_t find_opening(struct str line) {
    // This one does not name its sanitizer, and other programs use its first words too.
    size_t unnamed = str_find(line, STR("ERROR: Can't open file: "));
    if (unnamed != STR_NOWHERE && str_contains(line, STR(" (reason: ")))
        return unnamed;
    if (!str_contains(line, STR("ThreadSanitizer")) && !str_contains(line, STR("TSAN_OPTIONS")))
        return STR_NOWHERE;
    for (size_t i = 0; i < COUNT(openings); i++) {
        size_t at = str_find(line, str_from(openings[i]));
        if (at == STR_NOWHERE)
            continue;
        // A CI log shows its script, which may search for these words.
        struct str rest = str_slice(line, at + strlen(openings[i]), line.len);
        if (!str_starts(rest, STR("\"")) && !str_starts(rest, STR("'")))
            return at;
    }
    return STR_NOWHERE;
}

bool fatal_recognize(struct str line, struct fatal *fatal) {
    size_t at = find_opening(line);
    if (at == STR_NOWHERE)
        return false;
    *fatal = (struct fatal){str_slice(line, at, line.len), "", false};
    for (size_t i = 0; i < COUNT(causes); i++) {
        if (str_contains(fatal->message, str_from(causes[i].text))) {
            fatal->cure = causes[i].cure;
            fatal->is_crash = causes[i].is_crash;
            break;
        }
    }
    return true;
}
