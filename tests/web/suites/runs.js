// What the pages say of runs that are not whole, are large, or have been overtaken by later decisions.
import assert from "node:assert/strict";
import { assertAccessible } from "../audit.js";
import { assertShows, decide, go, listedIds, press } from "../browser.js";
import { FATAL, numbered, race } from "../logs.js";
import { loadCrash } from "../projects.js";

const COUNTER = race("count lib/stats.c:12");
const OTHER = race("store lib/cache.c:9");

export function runTests({ test, server, at }) {
  const triage = (project, action, races, more) => server.api(project, "/triage", { action, races, ...more });

  test("a run that crashed, or could not have shown a race, is no miss", async (page) => {
    for (const [index, [log, query]] of [
      [OTHER],
      [COUNTER],
      [FATAL],
      [OTHER, { suite: "stress" }],
      [COUNTER],
      [FATAL],
      [OTHER],
    ].entries()) {
      await server.upload("crashes", log, { commit: `c${index}`, ...query });
    }
    const caption = "Showed in 2 of 3 recent runs; 2 more were incomplete";
    const kinds = (bars) => bars.evaluateAll((all) => all.map((bar) => bar.getAttribute("class")));
    await go(page, at("crashes", "races?q=stats.c"));
    await assertShows(page.locator("td.rate"), /^67%$/);
    assert.equal(await page.locator(".spark").getAttribute("aria-label"), caption);
    assert.deepEqual(await kinds(page.locator(".spark rect")), ["hit", "unsure", "hit", "unsure", "miss"]);
    await page.locator("[data-row]").click();
    await page.getByText(caption).waitFor();
    assert.equal(await page.locator(".chart rect.miss").count(), 1);
  });

  test("a run's page has the stack of a test that crashed", async (page) => {
    await go(page, loadCrash(server).url);
    await assertShows(page.getByRole("region", { name: /crashed/ }), /peek\s+crash\.c:2\s+main\s+crash\.c:6/);
    await assertAccessible(page);
  });

  test("a run whose log is cut off inside a known report is not green anywhere", async (page) => {
    await server.upload("cut", COUNTER);
    await triage("cut", "accept");
    const run = await server.upload("cut", COUNTER.slice(0, COUNTER.indexOf("SUMMARY")));
    assert.equal(run.verdict, "pass");
    await go(page, run.url);
    await assertShows(page.locator("h1"), /Passed, but the run is incomplete/);
    await assertShows(page.locator(".notice.warn"), /^This run's log is not whole[^]*cut off/);
    assert.equal(await page.locator(".good").count(), 0);
    for (const address of [at("cut", "runs"), at("cut", "races"), server.url, run.races[0].url]) {
      await go(page, address);
      await assertShows(page.locator(`.verdict.warn:text("Pass, incomplete")`), /./);
    }
  });

  test("a race that regressed on main has a count, a filter and a link to the run", async (page) => {
    const [before, fix] = ["1", "2"].map((digit) => digit.repeat(40));
    const { id } = (await server.upload("back", COUNTER + OTHER, { commit: before })).races[0];
    await triage("back", "accept");
    await triage("back", "resolve", [id], { commit: fix });
    const run = await server.upload("back", COUNTER + OTHER, { commit: fix });
    await server.upload("back", COUNTER, { commit: fix });
    await go(page, server.url);
    await press(
      page.locator("tr", { has: page.getByRole("link", { name: "back", exact: true }) }),
      "link",
      "1 regressed",
    );
    assert.ok(await page.getByRole("radio", { name: "Regressed 1" }).isChecked());
    assert.deepEqual(await listedIds(page), [id]);
    await page.locator("[data-row]").click();
    await assertShows(page.locator(".notice.bad"), /^Regressed: it was fixed at 2222222,/);
    const link = page.getByRole("region", { name: "History" }).getByRole("link", { name: `run ${run.id}` });
    assert.equal(await link.evaluate((element) => element.href), run.url);
    await press(page, "link", "See the run that found it");
    assert.equal(page.url(), run.url);
    await triage("back", "resolve", [id], { commit: "3".repeat(40) });
    await go(page, run.races[0].url);
    await assertShows(
      page.locator(".notice.bad"),
      /^Regressed in this run: it failed the build\. It has been resolved again/,
    );
  });

  test("after the 200 listed races of 260 are accepted, the other 60 come first", async (page) => {
    const run = await server.upload("many", numbered(260));
    await go(page, run.url);
    const accepted = await listedIds(page);
    await page.locator("thead input").check();
    await page.locator(".selection button", { hasText: "Accept" }).click();
    await press(page.locator("dialog"), "button", "Accept");
    await assertShows(page.locator(".notice.bad"), /^60 of 260 races remain undecided/);
    const left = run.races.map(({ id }) => id).filter((id) => !accepted.includes(id));
    assert.deepEqual((await listedIds(page)).slice(0, 60), left);
    await page.locator(".page-head button", { hasText: "Accept all" }).click();
    await press(page.locator("dialog"), "button", "Accept");
    await assertShows(page.locator(".notice").first(), /^No race of this run is left to decide/);
  });

  test("a run's link says what has been decided since", async (page) => {
    const [failed] = (await server.upload("since", COUNTER, { branch: "topic" })).races;
    await go(page, failed.url);
    await decide(page, "Ignore", { Reason: "Only a statistic" });
    const notice = page.locator(".notice").first();
    await assertShows(notice, /^New in this run: it failed the build\. It has been ignored since/);
    await go(page, (await server.upload("since", COUNTER + OTHER, { branch: "topic" })).races[1].url);
    await assertShows(notice, /^Ignored: it does not fail the build/);
    await decide(page, "Reopen");
    await assertShows(notice, /^Ignored in this run: it did not fail the build\. Its ignore has ended since/);
    await assertShows(page.locator(".page-head .badge"), /^New$/);
    await decide(page, "Accept");
    await go(page, (await server.upload("since", COUNTER + COUNTER, { branch: "topic" })).races[0].url);
    await decide(page, "Unaccept");
    await assertShows(notice, /^Known in this run: it did not fail the build\. Its accept has been taken back since/);
  });
}
