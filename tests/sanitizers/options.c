// Linked into every program of a sanitizer build. Findings go to files that the last test
// reads, as a detached server has nobody to see its output or its exit status.

const char *__asan_default_options(void) {
    return "log_path='" RACEBOOK_FINDINGS "/asan'";
}

const char *__ubsan_default_options(void) {
    return "log_path='" RACEBOOK_FINDINGS "/ubsan' print_stacktrace=1";
}

const char *__tsan_default_options(void) {
    return "log_path='" RACEBOOK_FINDINGS "/tsan' atexit_sleep_ms=0 second_deadlock_stack=1";
}
