// Commits the fault that the named sanitizer finds, to prove that findings reach their folder.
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
    // Unlike a race, this does not depend on timing.
    pthread_mutex_t unlocked = PTHREAD_MUTEX_INITIALIZER;
    if (strcmp(argv[1], "thread") == 0)
        pthread_mutex_unlock(&unlocked);
    return EXIT_SUCCESS;
}
