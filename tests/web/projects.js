// The projects that the tests look at, loaded through the client as a team would.
import path from "node:path";
import { FATAL } from "./logs.js";
import { Checkout, scratch, shopLog } from "./programs.js";

export const REPOSITORY = "https://github.com/example/shop";
export const JOB = `${REPOSITORY}/actions/runs/7`;

/** The corpus: main with its races accepted, a run in which TSan died, and a pull request that adds a race. */
export function loadShop(server) {
  const checkout = new Checkout(server, "example/shop");
  checkout.git("remote", "add", "origin", `${REPOSITORY}.git`);
  checkout.commitShop("base");
  for (const log of ["base.short-history.1", "base.1", "base.2"]) {
    checkout.upload(shopLog(log), ["--suite", "unit"]);
    checkout.racebook(["accept"]);
  }
  const passed = checkout.upload(shopLog("base.1"), ["--suite", "nightly"]);
  const inconclusive = checkout.upload(FATAL, ["--suite", "unit"]);

  checkout.git("checkout", "-b", "pr-new-access");
  const commit = checkout.commitShop("pr-new-access");
  const file = path.join(scratch, "shop.html");
  const failed = checkout.upload(shopLog("pr-new-access.1"), ["--suite", "unit", "--base", "main", "--html", file], {
    GITHUB_ACTIONS: "true",
    GITHUB_SERVER_URL: "https://github.com",
    GITHUB_REPOSITORY: "example/shop",
    GITHUB_RUN_ID: "7",
  });
  const newRace = failed.races.find((race) => race.status === "new");
  return { name: checkout.project, passed, inconclusive, failed, newRace, commit, file };
}

/** One run of the corpus that nobody has triaged. */
export function loadUntriaged(server, name) {
  const checkout = new Checkout(server, name);
  checkout.commitShop("base");
  return { checkout, run: checkout.upload(shopLog("base.1")) };
}

const BANK = `#include <pthread.h>

struct account { pthread_mutex_t lock; long balance; };
static struct account checking, savings, loan;

static void *save(void *unused) {
    pthread_mutex_lock(&checking.lock);
    pthread_mutex_lock(&savings.lock); // Money moves under both locks.
    savings.balance += 10;
    pthread_mutex_unlock(&savings.lock);
    pthread_mutex_unlock(&checking.lock);
    return unused;
}

static void *repay(void *unused) {
    pthread_mutex_lock(&savings.lock);
    pthread_mutex_lock(&loan.lock);
    loan.balance += 10;
    pthread_mutex_unlock(&loan.lock);
    pthread_mutex_unlock(&savings.lock);
    return unused;
}

static void *borrow(void *unused) {
    pthread_mutex_lock(&loan.lock);
    pthread_mutex_lock(&checking.lock);
    checking.balance += 10;
    pthread_mutex_unlock(&checking.lock);
    pthread_mutex_unlock(&loan.lock);
    return unused;
}

int main(void) {
    void *(*steps[])(void *) = {save, repay, borrow};
    for (int i = 0; i < 3; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, steps[i], NULL);
        pthread_join(thread, NULL);
    }
}
`;

/** A C program whose three threads take their locks in a circle, run live. */
export function loadBank(server) {
  const checkout = new Checkout(server, "bank");
  checkout.commit({ "bank.c": BANK, ".gitignore": "/bank\n" });
  checkout.exec("gcc", "-g", "-pthread", "-fsanitize=thread", "-Wl,--build-id", "bank.c", "-o", "bank");
  return checkout.racebook(["run", "--", "./bank"]);
}

/** A C program that crashes, run live. */
export function loadCrash(server) {
  const checkout = new Checkout(server, "crash");
  const source = "static int peek(int *cell) {\n    return *cell;\n}\n\nint main(void) {\n    return peek(0);\n}\n";
  checkout.commit({ "crash.c": source, ".gitignore": "/crash\n" });
  checkout.exec("gcc", "-g", "-fsanitize=thread", "-Wl,--build-id", "crash.c", "-o", "crash");
  return checkout.racebook(["run", "--", "./crash"]);
}
