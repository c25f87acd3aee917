import assert from "node:assert/strict";
import { assertShows, go } from "../browser.js";
import { Checkout } from "../programs.js";

const STUCK = `#include <pthread.h>
#include <unistd.h>
void write_nowhere(void) { *(volatile int *)0 = 1; }
void *wait_for_ever(void *unused) { for (;;) pause(); }
int main(int count, char **words) {
    pthread_create(&(pthread_t){0}, NULL, wait_for_ever, NULL);
    if (count > 1) write_nowhere();
    wait_for_ever(NULL);
}
`;
const HELPER = "void bump(int *count) {\n  ++*count;\n}\nvoid cart_add(void) {}\nvoid stock_take(void) {}\n";
const HELPER_RACE = `WARNING: ThreadSanitizer: data race (pid=7)
  Write of size 4 at 0x10 by thread T1:
    #0 bump shop.c:2 (app+0x10)
    #1 cart_add shop.c:4 (app+0x20)

  Previous write of size 4 at 0x10 by main thread:
    #0 bump shop.c:2 (app+0x10)
    #1 stock_take shop.c:5 (app+0x30)

SUMMARY: ThreadSanitizer: data race
`;

export function causeTests({ test, server }) {
  test("a run shows the stacks of a crash and of a hang", async (page) => {
    const checkout = new Checkout(server, "stuck");
    checkout.commit({ "t.c": STUCK, ".gitignore": "/t\n" });
    checkout.exec("gcc", "-g", "-pthread", "-fsanitize=thread", "-Wl,--build-id", "t.c", "-o", "t");
    await go(page, checkout.racebook(["run", "--timeout", "1.5", "--", "sh", "-c", "./t crash; ./t"]).url);
    await assertShows(page.locator("main"), /t crashed: Segmentation fault[^]*t timed out/);
    await assertShows(page.locator(".dump").first(), /main thread\s+write_nowhere\s+t\.c:3\s+main\s+t\.c:7/);
    const hang = page.locator(".dump").last();
    await assertShows(hang, /main thread[^]*wait_for_ever[^]*thread \d+[^]*wait_for_ever[^]*1 thread with only/);
    assert.equal(await hang.locator(".thread:visible").count(), 2);
  });

  test("a race has the commits between which it came, and the offer to skip its helper", async (page) => {
    const checkout = new Checkout(server, "helper");
    const lacked = checkout.commit({ "shop.c": "" });
    for (const job of [1, 2, 3]) checkout.upload(`job ${job}\n`, ["--allow-empty"]);
    const showed = checkout.commit({ "shop.c": HELPER });
    const [race] = checkout.upload(HELPER_RACE).races;
    await go(page, race.url);
    const main = page.locator("main");
    await assertShows(main, new RegExp(`lacked it\\s+${lacked.slice(0, 7)}[^]*showed it\\s+${showed.slice(0, 7)}`));
    await assertShows(main, new RegExp(`git bisect start ${showed} ${lacked} && .* verify --bisect ${race.id} --`));
    await assertShows(main, /racebook skip bump/);
  });
}
