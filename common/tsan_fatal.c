#include "common/tsan_fatal.h"

#include "common/attributes.h"

#include <ctype.h>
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

// The ways in which such a line is known to start. They count wherever they stand.
static const char *const openings[] = {
    "FATAL: ThreadSanitizer",
    "ERROR: ThreadSanitizer",
    "ThreadSanitizer:DEADLYSIGNAL",
    "ThreadSanitizer: CHECK failed",
    "ThreadSanitizer CHECK failed",
    "ThreadSanitizer: ERROR",
    "ThreadSanitizer: nested bug",
    "ThreadSanitizer: starting new threads after multi-threaded fork",
    "ThreadSanitizer: hard rss limit",
    "ThreadSanitizer: Out of memory",
    "FATAL: Internal error: ThreadSanitizer",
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

// What TSan says and goes on, mostly with verbosity=1. All else that it says is taken for its end.
static const char *const remarks[] = {
    "reported ",
    "Matched ",
    "matched suppression",
    "reading suppressions",
    "suppressing ",
    "failed to intercept",
    "failed to restore",
    "failed to open memory profile",
    "ignoring signal",
    "forked new process",
    "growing ",
    "memory flush",
    "periodic memory",
    "flushing memory",
    "soft rss limit",
    "RSS: ",
    "StackDepot",
    "Started ",
    "WARNING: ",
    "real_pthread_create",
    "Detach of non-",
    "Join of non-",
    "memory layout ",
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
    {"called_from_lib", .cure = "Let each called_from_lib suppression match one library, which "
                                "stays loaded."},
    {"rss limit", .cure = "Raise hard_rss_limit_mb in TSAN_OPTIONS."},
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

// The runtime puts "==PID==" before most of its messages.
static bool ends_in_pid(struct str text) {
    return str_eat_end(&text, STR("==")) && text.len > 0 &&
           isdigit((unsigned char)text.ptr[text.len - 1]) && str_contains(text, STR("=="));
}

// A time, ctest's "26: ", compose's "tests-1 | " or a launcher's "[node] ", and no sentence.
static bool ends_in_prefix(struct str text) {
    struct str word = str_after_last(str_after_last(str_trim(text), ' '), '\t');
    bool is_numbered = word.len > 0 && isdigit((unsigned char)word.ptr[0]) &&
                       (str_contains(word, STR(":")) || str_contains(word, STR(".")));
    return is_numbered || str_ends(word, STR("|")) || str_ends(word, STR("]")) ||
           str_ends(word, STR("]:"));
}

// Each version has new ways to die, so a message of TSan's is fatal unless it is known not to be.
static size_t find_unknown_message(struct str line) {
    size_t at = str_find(line, STR("ThreadSanitizer: "));
    if (at == STR_NOWHERE)
        return at;
    struct str before = str_slice(line, 0, at);
    struct str message = str_trim(str_slice(line, at + STR("ThreadSanitizer: ").len, line.len));
    for (size_t i = 0; i < COUNT(remarks); i++)
        if (str_starts(message, str_from(remarks[i])))
            return STR_NOWHERE;
    // A build prints its settings as "ThreadSanitizer: enabled".
    bool is_sentence = str_find(message, STR(" ")) != str_find_last(message, STR(" "));
    return ends_in_pid(before) || str_contains(message, STR(" Dying")) ||
                   (is_sentence && (at == 0 || ends_in_prefix(before)))
               ? at
               : STR_NOWHERE;
}

static size_t find_opening(struct str line) {
    // These two do not name their sanitizer, and other programs use their first words too.
    size_t unnamed = str_find(line, STR("ERROR: Can't open file: "));
    if (unnamed != STR_NOWHERE && str_contains(line, STR(" (reason: ")))
        return unnamed;
    unnamed = str_find(line, STR("==ERROR: "));
    if (unnamed != STR_NOWHERE && ends_in_pid(str_slice(line, 0, unnamed + 2)) &&
        !str_contains(line, STR("Sanitizer")) && !str_contains(line, STR("ERROR: unknown pc")))
        return unnamed + 2;
    if ((!str_contains(line, STR("ThreadSanitizer")) && !str_contains(line, STR("TSAN_OPTIONS"))) ||
        str_contains(line, STR("Continuing because of die_after_fork=0")))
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
    return find_unknown_message(line);
}

bool fatal_recognize(struct str line, struct fatal *fatal) {
    size_t at = find_opening(line);
    if (at == STR_NOWHERE)
        return false;
    fatal->message = str_slice(line, at, line.len);
    fatal->cause = fatal_cause_of(fatal->message);
    return true;
}
