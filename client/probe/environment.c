// Environments as arrays, since getenv and setenv know only the process's own.
#include "client/probe/probe.h"

size_t environment_count(char *const *environment) {
    size_t count = 0;
    while (environment && environment[count])
        count++;
    return count;
}

const char *environment_get(char *const *environment, const char *assignment) {
    for (; environment && *environment; environment++) {
        const char *value = chars_after(*environment, assignment);
        if (value)
            return value;
    }
    return NULL;
}

void environment_replace(char **out, char *const *environment, const char *assignment,
                         char *entry) {
    for (; environment && *environment; environment++)
        if (!chars_after(*environment, assignment))
            *out++ = *environment;
    *out++ = entry;
    *out = NULL;
}
