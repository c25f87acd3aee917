#include "common/tsan_fatal.h"

#include "common/attributes.h"

#include <string.h>

const char fatal_aslr_cure[] =
    "Address randomization is too wide for this runtime: run `sudo sysctl vm.mmap_rnd_bits=28`, "
    "or start the tests with `setarch -R`. For a container, run the first on its host; Docker "
    "allows the second only with `--security-opt seccomp=unconfined`.";
// Docker's default filter refuses personality(2), and so `setarch -R` too.
static const char filtered[] =
    "A filter on system calls, such as Docker's, kept the runtime from turning address "
    "randomization off. Start the container with `--security-opt seccomp=unconfined`, or run "
    "`sudo sysctl vm.mmap_rnd_bits=28` on its host.";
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

// The first row that fits applies.
static const struct fatal_cause causes[] = {
    {"personality", filtered, .is_aslr = true},
    {"unable to disable ASLR", filtered, .is_aslr = true},
    {"unexpected memory mapping", fatal_aslr_cure, .is_aslr = true},
    {"memory layout", fatal_aslr_cure, .is_aslr = true},
    {"unsupported VMA range", .cure = "Use a newer compiler, or a kernel with 48-bit addresses."},
    {"shadow memory", .cure = address_space},
    {"failed to allocate", .cure = address_space},
    {"setrlimit", .cure = address_space},
    {"address_range.Init", .cure = address_space},
    {"suppressions", .cure = suppressions},
    {"history_size", .cure = "Set history_size in TSAN_OPTIONS to 7 or less."},
    {"TSAN_OPTIONS",
     .cure = "Write TSAN_OPTIONS as NAME=VALUE items, and quote a value with a space."},
    {"Can't open file", .cure = "Give log_path in TSAN_OPTIONS a folder that can be written."},
    {"multi-threaded fork",
     .cure = "Fork before starting threads, or add die_after_fork=0 to TSAN_OPTIONS."},
    {"DEADLYSIGNAL", "", .is_crash = true},
    {"on unknown address", "", .is_crash = true},
    {"stack-overflow", "", .is_crash = true},
};

const struct fatal_cause *fatal_cause_of(struct str text) {
    static const struct fatal_cause unknown = {.sign = "", .cure = ""};
    for (size_t i = 0; i < COUNT(causes); i++)
        if (str_contains(text, str_from(causes[i].sign)))
            return &causes[i];
    return &unknown;
}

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
    fatal->message = str_slice(line, at, line.len);
    fatal->cause = fatal_cause_of(fatal->message);
    return true;
}
