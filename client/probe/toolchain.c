// The compilers of a TSan switch are instrumented, though they have one thread and their reports
// would not count.
#include "client/probe/probe.h"
#include "common/attributes.h"

__attribute__((weak)) void AnnotateIgnoreReadsBegin(const char *file, int line);
__attribute__((weak)) void AnnotateIgnoreReadsEnd(const char *file, int line);
__attribute__((weak)) void AnnotateIgnoreSyncBegin(const char *file, int line);
__attribute__((weak)) void AnnotateIgnoreSyncEnd(const char *file, int line);

// TSan ignores one thread, and dies if that one ends the program while it is still ignored.
static THREAD_LOCAL bool is_ignored;

static bool is_among(const char *executable, const char *const *names, size_t count) {
    const char *slash = chars_find(executable, "/");
    for (size_t i = 0; slash && i < count; i++) {
        const char *rest = chars_after(slash + 1, names[i]);
        if (rest && (!*rest || chars_equal(rest, ".opt") || chars_equal(rest, ".byte")))
            return true;
    }
    return false;
}

static bool is_compiler(const char *executable) {
    static const char *const names[] = {PROBE_COMPILERS};
    return is_among(executable, names, COUNT(names)) || chars_find(executable, PROBE_PPX_FOLDER);
}

bool toolchain_includes(const char *executable) {
    static const char *const names[] = {PROBE_OTHER_TOOLS};
    return is_compiler(executable) || is_among(executable, names, COUNT(names));
}

void toolchain_start(const char *executable) {
    is_ignored = AnnotateIgnoreReadsBegin && is_compiler(executable);
    // Despite its name, it covers writes too.
    if (is_ignored) {
        AnnotateIgnoreReadsBegin("", 0);
        AnnotateIgnoreSyncBegin("", 0);
    }
}

void toolchain_finish(void) {
    if (is_ignored) {
        AnnotateIgnoreReadsEnd("", 0);
        AnnotateIgnoreSyncEnd("", 0);
    }
    is_ignored = false;
}
