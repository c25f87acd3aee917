// Deposits take the account's lock, and the audit forgets to.
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

struct account {
    pthread_mutex_t lock;
    long balance;
};

static void deposit(struct account *account, long amount) {
    pthread_mutex_lock(&account->lock);
    account->balance += amount;
    pthread_mutex_unlock(&account->lock);
}

static long audit(const struct account *account) {
    return account->balance;
}

static void *teller(void *account) {
    deposit(account, 100);
    return NULL;
}

int main(void) {
    struct account account = {.lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_t thread;
    if (pthread_create(&thread, NULL, teller, &account) != 0)
        return 1;
    usleep(50 * 1000); // Waiting a while is no synchronization.
    printf("The audit found %ld.\n", audit(&account));
    return pthread_join(thread, NULL);
}
