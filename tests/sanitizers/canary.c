// Commits the fault that the named sanitizer finds, to prove that findings reach their folder.
// "arena" is an overrun from one of an arena's objects towards the next, for AddressSanitizer.
#include "common/arena.h"

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static void increment(volatile int *counter) {
    ++*counter;
}

int main(int argc, char **argv) {
    if (argc != 2)
        return EXIT_FAILURE;
    int counter = strcmp(argv[1], "undefined") == 0 ? INT_MAX : 0;
    increment(&counter);
    if (strcmp(argv[1], "address") == 0) {
        int *volatile freed = calloc(1, sizeof(int));
        free(freed);
        increment(freed);
    }
    if (strcmp(argv[1], "arena") == 0) {
        SCOPED(arena_release) struct arena arena = {0};
        int *first = ARENA_NEW(&arena, int, 2), *second = ARENA_NEW(&arena, int, 2);
        increment(second);
        increment(first + 2);
    }
    // Unlike a race, this does not depend on timing.
    pthread_mutex_t unlocked = PTHREAD_MUTEX_INITIALIZER;
    if (strcmp(argv[1], "thread") == 0)
        pthread_mutex_unlock(&unlocked);
    return EXIT_SUCCESS;
}
