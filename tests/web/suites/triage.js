import assert from "node:assert/strict";
import { before } from "node:test";
import { assertShows, awaitText, decide, go, press, submit } from "../browser.js";
import { race as raceLog } from "../logs.js";
import { shopLog } from "../programs.js";
import { loadUntriaged } from "../projects.js";

const PROJECT = "triage";

export function triageTests({ test, server, at }) {
  let checkout, run;
  before(() => {
    ({ checkout, run } = loadUntriaged(server, PROJECT));
  });
  const stored = (id) => server.api(PROJECT, `/races/${id}`);
  const idOf = (file) => run.races.find((race) => race.sites.some((site) => site.file === file)).id;
  const badge = (page) => page.locator(".page-head .badge");

  test("one race is accepted, ignored, reopened, resolved and annotated", async (page) => {
    const id = idOf("lib/visits.ml");
    await go(page, at(PROJECT, `races/${id}?run=${run.id}`));
    await decide(page, "Accept", { Note: "Old" });
    await assertShows(badge(page), /Accepted/);
    await assertShows(page.locator(".notice"), /accepted since/);

    await decide(page, "Ignore", { Reason: "Only a statistic", Until: "2099-01-31" });
    await assertShows(page.locator("main"), /Ignored until 2099-01-31\s+Only a statistic/);
    await press(page, "button", "Edit ignore");
    assert.equal(await page.getByLabel("Reason").inputValue(), "Only a statistic");
    assert.equal(await page.getByLabel("Until").inputValue(), "2099-01-31");
    await page.getByLabel("Reason").fill("Only a counter");
    await page.getByLabel("Until").fill("2098-05-01");
    await press(page, "button", "Save");
    await assertShows(page.locator("main"), /Ignored until 2098-05-01\s+Only a counter/);
    await decide(page, "Reopen");
    assert.equal((await stored(id)).state, "open");
    await decide(page, "Resolve", { Commit: run.commit });
    await assertShows(badge(page), /Fixed/);
    assert.equal((await stored(id)).fixed_commit, run.commit);
    await decide(page, "Add note", { Note: "Uses Atomic now" });
    await assertShows(
      page.getByRole("region", { name: "History" }),
      /added a note[^]*Uses Atomic now[^]*resolved it[^]*reopened it[^]*ignored it[^]*accepted it[^]*Old/,
    );
  });

  test("an accept covers only what the page showed, and can be taken back", async (page) => {
    const [{ id, url }] = (await server.upload("stale", raceLog("put a.c:1"))).races;
    const accepted = async () => (await server.api("stale", `/races/${id}`)).sites.map((site) => site.accepted);
    await go(page, url);
    await server.upload("stale", raceLog("put a.c:1", "get b.c:1"));
    await decide(page, "Accept");
    await page.getByText("gained reports that were not shown").waitFor();
    assert.deepEqual(await accepted(), [true, false]);
    await decide(page, "Unaccept");
    assert.deepEqual(await accepted(), [false, false]);

    await submit(page, "Ignore", { Reason: "Later", Until: "2001-01-31" });
    assert.ok(await page.getByLabel("Until").evaluate((input) => input.validity.rangeUnderflow));
    await press(page, "button", "Cancel");
    await assertShows(page.getByRole("region", { name: "History" }), /^History\s+\S+ took its accept back/);
  });

  test(
    "a refused action says why and keeps what was typed",
    async (page) => {
      await go(page, at(PROJECT, `races/${idOf("lib/stats.ml")}`));
      await submit(page, "Merge", { "The other race": "zzz", Note: "Same counter" });
      await assertShows(page.getByRole("alert").filter({ hasText: /./ }), /zzz/);
      assert.equal(await page.getByRole("dialog").getByLabel("Note").inputValue(), "Same counter");
      await press(page, "button", "Cancel");
      assert.deepEqual((await stored(idOf("lib/stats.ml"))).history, []);
    },
    { refusals: /status of 40[04]/ },
  );

  test("races are merged, and a split parts them again", async (page) => {
    const [one, other] = [idOf("lib/stats.ml"), idOf("lib/money.ml")];
    await go(page, at(PROJECT, `races/${one}`));
    await decide(page, "Merge", { "The other race": other });
    const merged = await stored(one);
    assert.equal((await stored(other)).id, merged.id);
    await assertShows(page.locator(".sites"), /lib\/money\.ml/);

    const site = merged.sites.find(({ file }) => file === "lib/money.ml");
    await decide(page, "Split off", {}, `Split off ${site.file}:${site.line}`);
    for (const [id, file] of [
      [one, "lib/stats.ml"],
      [other, "lib/money.ml"],
    ]) {
      const race = await stored(id);
      assert.deepEqual([race.id, ...new Set(race.sites.map((each) => each.file))], [id, file]);
    }
  });

  test("editing an ignore does not let a site pass that the race has gained since", async (page) => {
    const [{ id }] = (await server.upload("edited", raceLog("put a.c:1"))).races;
    await server.api("edited", "/triage", { action: "ignore", races: [id], note: "Benign" });
    const gained = () => server.upload("edited", raceLog("put a.c:1", "get b.c:1"), { branch: "topic" });
    await go(page, (await gained()).races[0].url);
    await assertShows(badge(page), /^New site$/);
    await decide(page, "Save", { Reason: "Only a hint" }, "Edit ignore");
    await assertShows(page.locator("main"), /Partly ignored\s+Only a hint/);
    assert.equal((await gained()).verdict, "fail");
  });

  test("a split is offered only for a site whose race keeps a report without it", async (page) => {
    const log =
      raceLog("hub a.c:1", "left b.c:1") + raceLog("hub a.c:1", "right c.c:1") + raceLog("x x.c:1", "y y.c:1");
    const [star, pair] = (await server.upload("splits", log)).races;
    const offered = () => page.locator(".sites button").evaluateAll((all) => all.map((button) => button.ariaLabel));
    await go(page, pair.url);
    assert.deepEqual(await offered(), []);
    await go(page, star.url);
    assert.deepEqual((await offered()).sort(), ["Split off b.c:1", "Split off c.c:1"]);
  });

  test("a merge takes a typed name, and warns of different kinds", async (page) => {
    const log =
      raceLog("put a.c:1") + raceLog("get_key b.c:1") + raceLog("get_all c.c:1", undefined, "heap-use-after-free");
    const [put, getKey] = (await server.upload("kinds", log)).races;
    await go(page, at("kinds", "races"));
    await page.getByLabel("Select all").check();
    await press(page, "button", "Merge");
    const dialog = page.getByRole("dialog");
    await assertShows(dialog.locator(".notice.warn"), /different kinds: data race, heap-use-after-free/);

    await go(page, put.url);
    await submit(page, "Merge", { "The other race": "get" });
    await awaitText(dialog.getByRole("alert"), /Choose one/);
    await dialog.getByRole("radio", { name: /get_all/ }).check();
    await assertShows(dialog.locator(".notice.warn"), /different kinds/);
    await dialog.getByLabel("The other race").fill("get_key");
    await press(dialog, "button", "Merge");
    assert.deepEqual((await server.api("kinds", `/races/${put.id}`)).merged, [getKey.id]);
  });

  test("selected races are ignored together", async (page) => {
    await go(page, at(PROJECT, "races?state=new"));
    const titles = (await page.locator("[data-row]").allInnerTexts()).slice(0, 2);
    for (const index of [0, 1]) await page.locator("tbody input").nth(index).check();
    const bar = await page.locator(".selection").boundingBox();
    assert.ok(bar.y + bar.height <= page.viewportSize().height, "the bar is in view above a long list");
    await decide(page, "Ignore", { Reason: "Test code" });
    await page.getByText("Ignored 2 races.").waitFor();
    const { races } = await server.api(PROJECT, "/races?state=ignored");
    assert.deepEqual(races.map((race) => race.title).sort(), titles.sort());
    await page.getByLabel("Select all").check();
    await assertShows(page.locator(".selection"), new RegExp(`^${await page.locator("[data-row]").count()} selected`));
  });

  test("a fixed race that is back on a branch says so, and can be accepted", async (page) => {
    const id = idOf("lib/meter_stubs.c");
    await server.api(PROJECT, "/triage", { action: "accept", races: [id] });
    await server.api(PROJECT, "/triage", { action: "resolve", races: [id], commit: run.commit });
    checkout.git("checkout", "-b", "topic");
    checkout.commit();
    await go(page, checkout.upload(shopLog("base.2")).url);
    // Nobody has accepted most of the others, but main has shown them.
    const known = page.getByRole("region", { name: "Known races" });
    await assertShows(known, /\sOpen\s/);
    assert.equal(await known.locator(".bad").count(), 0);
    const regressed = page.getByRole("region", { name: "Regressed races" });
    await assertShows(regressed, /\sFixed\s/);
    assert.equal(await regressed.locator(".good").count(), 0);
    await regressed.getByRole("link", { name: "bump" }).click();
    await assertShows(page.locator(".notice.bad"), /^Regressed: it was fixed/);
    assert.equal(await page.locator(".good").count(), 0);
    await decide(page, "Accept");
    await assertShows(page.locator(".notice.bad"), /accepted since/);
  });

  test("a run that a baseline file judged points to that file, as accepting here would not pass it", async (page) => {
    const filed = loadUntriaged(server, "filed");
    await go(page, filed.run.url);
    await assertShows(page.locator(".notice.info"), /^Nothing is accepted yet[^]*--repeat auto/);
    filed.checkout.racebook(["accept", "--baseline", "racebook.baseline", filed.run.races[0].id]);
    await go(page, filed.checkout.upload(shopLog("base.2")).url);
    await assertShows(page.locator(".notice.info"), /^Only the baseline file[^]*racebook accept ID/);
    assert.equal(await page.getByRole("button", { name: "Accept all" }).count(), 0);
  });

  test("all of a run is accepted, and its verdict stands", async (page) => {
    await go(page, run.url);
    await decide(page, "Accept", {}, "Accept all");
    assert.deepEqual(
      (await server.api(PROJECT, `/runs/${run.id}`)).races.filter((race) => !race.accepted).map((race) => race.state),
      ["ignored", "ignored"],
    );
    assert.equal(await page.getByRole("button", { name: "Accept all" }).count(), 0);
    await assertShows(page.locator("h1"), /Failed/);
  });
}
