import assert from "node:assert/strict";
import { before } from "node:test";
import { assertShows, go, press, settled } from "../browser.js";
import { shopLog } from "../programs.js";
import { loadUntriaged } from "../projects.js";

const PROJECT = "triage";

/** Opens an action's dialog, fills in `values` by their labels and confirms. */
async function submit(page, action, values = {}, opener = action) {
  await page.locator("main").getByRole("button", { name: opener, exact: true }).click();
  const dialog = page.getByRole("dialog");
  for (const [label, value] of Object.entries(values)) await dialog.getByLabel(label).fill(value);
  await dialog.getByRole("button", { name: action, exact: true }).click();
}

async function decide(page, ...action) {
  await submit(page, ...action);
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await settled(page);
}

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

  test("races are merged, and a site is split off", async (page) => {
    const [one, other] = [idOf("lib/stats.ml"), idOf("lib/money.ml")];
    await go(page, at(PROJECT, `races/${one}`));
    await decide(page, "Merge", { "The other race": other });
    const merged = await stored(one);
    assert.equal((await stored(other)).id, merged.id);
    await assertShows(page.locator(".sites"), /lib\/money\.ml/);

    const site = merged.sites.find(({ file }) => file === "lib/money.ml");
    await decide(page, "Split off", {}, `Split off ${site.file}:${site.line}`);
    assert.deepEqual(
      (await stored(merged.id)).sites.map(({ id }) => id),
      merged.sites.map(({ id }) => id).filter((id) => id !== site.id),
    );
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
      (await server.api(PROJECT, `/runs/${run.id}`)).races.filter((race) => !race.accepted),
      [],
    );
    assert.equal(await page.getByRole("button", { name: "Accept all" }).count(), 0);
    await assertShows(page.locator("h1"), /Failed/);
  });
}
