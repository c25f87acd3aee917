import assert from "node:assert/strict";
import { assertShows, go, press } from "../browser.js";
import { deadlock } from "../logs.js";
import { Checkout, formsLog, shopLog } from "../programs.js";
import { REPOSITORY } from "../projects.js";

export function raceTests({ test, server, shop, bank, at }) {
  const raceWith = async (word) => (await server.api(shop.name, `/races?q=${word}`)).races[0];

  test("arriving from a run, the first screen has the verdict and both lines side by side", async (page) => {
    await go(page, shop.failed.url);
    await page.getByRole("region", { name: "New races" }).locator("[data-row]").click();
    const verdict = page.locator(".notice.bad");
    await assertShows(verdict, /New: a known race has gained a site[^]*pr-new-access/);
    assert.ok((await verdict.innerText()).includes(shop.newRace.why.replaceAll("`", "")));
    const [left, right] = await Promise.all(
      (await page.locator(".line.marked").all()).map((line) => line.boundingBox()),
    );
    assert.ok(left.x + left.width <= right.x);
    assert.ok(Math.max(left.y, right.y) + left.height < page.viewportSize().height);
    await assertShows(page.locator(".access", { hasText: "new site" }), /Shop\.Shelf\.swap/);
    const source = await page.locator(".line.marked a").first().getAttribute("href");
    assert.match(source, new RegExp(`^${REPOSITORY}/blob/${shop.commit}/lib/\\w+\\.ml#L\\d+$`));
  });

  test(
    "a known race says that the run did not fail for it, and is found without its run",
    async (page) => {
      const { id } = await raceWith("visits.ml");
      await go(page, at(shop.name, `races/${id}?run=${shop.failed.id}`));
      await assertShows(page.locator(".notice"), /does not fail the build/);
      await go(page, at(shop.name, `races/${id}?run=ffffffffffff`));
      await assertShows(page.locator(".notice"), /not stored here/);
      assert.equal(await page.locator(".access").count(), 2);
    },
    { refusals: /status of 404/ },
  );

  test("accesses name their domain, hide its lock, highlight the source and fold the runtime", async (page) => {
    await go(page, (await raceWith("Cache.store")).url);
    const accesses = page.locator(".accesses");
    await assertShows(accesses, /Write by (domain T\d+|main thread)/);
    assert.equal(await accesses.getByText("no lock held").count(), 2);
    assert.doesNotMatch(await page.locator("main").innerText(), /\bM\d\d\b|caml_start_program/);
    await assertShows(accesses.locator(".line.marked").first(), /Hashtbl\.\w+ prices sku/);
    assert.equal(await accesses.locator(".token-keyword").first().innerText(), "let");
    assert.equal(await accesses.locator(".aside").count(), 0, "a call has a line of its own");
    await accesses.locator("summary").last().click();
    await assertShows(accesses, /caml_start_program/);

    await assertShows(page.locator(".cure"), /Hashtbl is not safe/);
    await assertShows(page.getByRole("region", { name: "Where the threads were spawned" }), /Harness\.together/);
    await assertShows(page.getByRole("region", { name: "Hits per run" }), /Showed in \d of \d recent runs/);
    await assertShows(page.getByRole("region", { name: "History" }), /accepted it[^]*First seen/);
    await page.getByText("As ThreadSanitizer printed it").click();
    await assertShows(page.locator(".raw pre"), /WARNING: ThreadSanitizer: data race[^]*camlShop__Cache/);
  });

  test("a race lists its tests as text, each with its command", async (page) => {
    const checkout = new Checkout(server, "tested");
    checkout.commit({ "bank.c": "int sum;\n" });
    const [name, command] = ["<img src=x> & co", "./bank test '^<b>$' 1"];
    const line = JSON.stringify({ program: "bank", cases: [name], told_by: "alcotest", seed: "42", command });
    const run = checkout.upload(`racebook: test ${line}\n${deadlock("a", "b")}`);
    await go(page, run.url);
    await assertShows(page.getByRole("region", { name: "New races" }), /in <img src=x> & co/);
    await go(page, run.races[0].url);
    const tests = page.getByRole("region", { name: "Tests" });
    await assertShows(tests, /<img src=x> & co\s+bank · seed 42/);
    await tests.getByRole("button", { name: "Copy the command" }).click();
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), command);
  });

  test("without the binary, a plain access in OCaml says that its line is a guess", async (page) => {
    await go(page, (await raceWith("visits.ml")).url);
    await assertShows(page.locator(".aside").first(), /^Line 4 is ThreadSanitizer's guess/);
    await assertShows(page.locator(".sites"), /near lib\/visits\.ml:4/);
  });

  test("each collision shows its own report", async (page) => {
    const race = await server.api(shop.name, `/races/${(await raceWith("Cache.store")).id}`);
    const other = race.pairs.findIndex((pair) => pair.id !== race.pair && pair.sites.length === 2);
    await go(page, race.url);
    assert.equal(await page.locator(".sites tbody tr").count(), race.sites.length);
    await press(page.locator(".pairs tbody tr").nth(other), "link", "Show");
    await assertShows(page.locator(".pairs tbody tr").nth(other), /Shown above/);
    const wanted = race.pairs[other].sites.map((id) => race.sites.find((site) => site.id === id).function);
    assert.deepEqual((await page.locator(".access header strong").allInnerTexts()).sort(), wanted.sort());
  });

  test("a deadlock is drawn as its cycle, with the command that shows it", async (page) => {
    await go(page, bank.races[0].url);
    assert.equal(await page.locator(".cycle .mutex").count(), 3);
    assert.equal(await page.locator(".cycle .edge").count(), 3);
    const steps = (await page.locator(".cycle li").allInnerTexts()).map((text) =>
      text.match(/takes (M\d+) at bank\.c:(\d+) while holding (M\d+)/),
    );
    steps.forEach(([, taken], index) => assert.equal(steps[(index + 1) % 3][3], taken));
    assert.deepEqual(steps.map((step) => step[2]).sort(), ["17", "26", "8"]);
    await assertShows(page.locator(".token-comment").first(), /Money moves under both locks/);
    await assertShows(page.getByRole("region", { name: "Reproduce" }), /racebook verify \w+ -- \.\/bank/);
  });

  test("mutexes with long ids get short names that fit the cycle, in the Markdown too", async (page) => {
    const [race] = (await server.upload("long-ids", deadlock("M32504913791587360", "M34756713605277360"))).races;
    await go(page, race.url);
    assert.deepEqual(await page.locator(".cycle .mutex").allTextContents(), ["M…87360", "M…77360"]);
    for (const mutex of await page.locator(".cycle .mutex").all()) {
      const [disc, text] = [await mutex.locator("circle").boundingBox(), await mutex.locator("text").boundingBox()];
      assert.ok(disc.x < text.x && text.x + text.width < disc.x + disc.width);
    }
    await assertShows(page.locator(".access h2").first(), /Takes M…77360/);
    await press(page, "button", "Copy as Markdown");
    await page.getByText("Copied.").waitFor();
    assert.match(
      await page.evaluate(() => navigator.clipboard.readText()),
      /\n1\. `thread T1` takes `M…77360` at `bank\.c:4` while holding `M…87360`\n2\. `thread T2` takes `M…87360`/,
    );
  });

  test("in inlined OCaml code, a card names the site's function and not the caller's", async (page) => {
    const checkout = new Checkout(server, "inlined");
    checkout.commitShop("renamed");
    const isInlined = ({ frames, site }) => frames[site]?.inlined;
    const races = checkout
      .upload(shopLog("renamed.release.1"))
      .races.filter((race) => race.report.accesses.some(isInlined));
    assert.ok(races.length > 0);
    for (const race of races.slice(0, 3)) {
      await go(page, race.url);
      const functions = race.sites.map((site) => site.function);
      for (const name of await page.locator(".access header strong").allInnerTexts()) {
        assert.ok(functions.includes(name), `${name} is not among ${functions}`);
        assert.ok(!name.startsWith("Run_tests."), name);
      }
    }
  });

  test("every kind of report has a page, which says why it lacks source", async (page) => {
    const { races } = new Checkout(server, "forms").upload(formsLog());
    assert.ok(races.length >= 5);
    for (const race of races) {
      await go(page, race.url);
      assert.equal(await page.locator("h1").innerText(), race.title);
      await assertShows(page.locator(".no-source").first(), /\w/);
      assert.doesNotMatch(await page.locator("main").innerText(), /\b(null|undefined|NaN|false)\b/);
    }
  });

  test("a long function is folded around its marked line", async (page) => {
    const checkout = new Checkout(server, "long");
    checkout.commit({ "long.c": `void step(void) {\n${"    count++;\n".repeat(30)}}\n` });
    const access = (header) => `  ${header}:\n    #0 step long.c:16 (a.out+0x10)\n\n`;
    const log =
      "WARNING: ThreadSanitizer: data race (pid=1)\n" +
      access("Write of size 4 at 0x10 by thread T1 (mutexes: write M5)") +
      access("Previous read of size 4 at 0x10 by main thread") +
      "SUMMARY: ThreadSanitizer: data race\n";
    await go(page, checkout.upload(log).races[0].url);
    const card = page.locator(".access").first();
    await assertShows(card, /holding M5[^]*Show 9 more lines\s+10\s[^]*\s22\s+count\+\+;\s+Show 10 more lines/);
    await press(card, "button", "Show 9 more lines");
    await assertShows(card, /\s1\s+void step/);
    assert.equal(await card.locator(".marked .number").innerText(), "16");
    assert.equal(await card.locator(".aside").count(), 0);
  });

  test("a race is copied as Markdown, by hand where there is no clipboard", async (page) => {
    const race = await raceWith("visits.ml");
    await go(page, race.url);
    await press(page, "button", "Copy as Markdown");
    await page.getByText("Copied.").waitFor();
    const text = await page.evaluate(() => navigator.clipboard.readText());
    assert.ok(text.startsWith(`### \`${race.title}\`\n`) && text.includes(`<${race.url}>`), text);
    assert.match(text, /\*\*Write\*\* by `[^`]+` near `lib\/visits\.ml:\d+`\n\n```ocaml\n.+\n```/);

    await page.evaluate(() => delete Navigator.prototype.clipboard);
    await press(page, "button", "Copy as Markdown");
    assert.equal(await page.getByLabel("Text to copy").inputValue(), text);
    await page.reload();
  });
}
