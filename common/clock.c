#include "common/clock.h"

#include <time.h>

int64_t monotonic_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * MS_PER_S + now.tv_nsec / 1000000;
}

int64_t monotonic_s(void) {
    return monotonic_ms() / MS_PER_S;
}
