import assert from "node:assert/strict";
import fs from "node:fs";
import { assertShows, go, listedIds, press, settled } from "../browser.js";
import { JOB, REPOSITORY } from "../projects.js";

const rows = (page) => page.locator("tbody tr");

export function listTests({ test, server, shop, at }) {
  const idsOf = async (query) => (await server.api(shop.name, `/races?${query}`)).races.map((race) => race.id);

  test("projects show their counts and last run, and lead to their races", async (page) => {
    const project = await server.api(shop.name, "");
    await go(page, server.url);
    const row = rows(page).filter({ hasText: shop.name });
    await assertShows(
      row,
      new RegExp(`1\\s+new\\s+0\\s+regressed\\s+${project.open_count}\\s+open\\s+0\\s+fixed[^]*Fail\\s+pr-new-access`),
    );
    await press(row, "link", "1 new");
    assert.deepEqual(await listedIds(page), [shop.newRace.id]);
  });

  test("the list of races names the last run's verdict and branch", async (page) => {
    await go(page, at(shop.name, "races"));
    await assertShows(page.locator(".page-head"), /Last run\s+Fail\s+pr-new-access/);
  });

  test("a race's row has its sites, kind, state, rate, sparkline and times", async (page) => {
    await go(page, at(shop.name, "races?q=visits.ml"));
    await assertShows(rows(page), /Visits\.record[^]*data race · lib\/visits\.ml:\d+.*\s+Accepted\s+100%/);
    assert.equal(await rows(page).locator("time").count(), 2);
    assert.match(await rows(page).getByRole("img").getAttribute("aria-label"), /^Showed in 5 of 5 recent runs/);
  });

  test("search, filters and sort go into the address and give the API's races", async (page) => {
    await go(page, at(shop.name, "races"));
    const all = await listedIds(page);
    assert.deepEqual(all, await idsOf("state=open"));
    await page.getByLabel("Sort").selectOption("reports");
    await page.getByLabel("Filter by kind").selectOption("data race");
    await page.getByLabel("Filter by branch").selectOption("main");
    await page.getByLabel("Filter by suite").selectOption("nightly");
    await page.getByRole("searchbox").pressSequentially("Cache");
    await page.waitForURL(/q=Cache/);
    await settled(page);
    const query = "state=open&q=Cache&kind=data+race&branch=main&suite=nightly&sort=reports";
    assert.equal(page.url(), at(shop.name, `races?${query}`));
    const found = await listedIds(page);
    assert.deepEqual(found, await idsOf(query));
    assert.ok(found.length > 0 && found.length < all.length);

    await page.getByRole("radio", { name: "Fixed" }).check();
    await page.getByRole("heading", { name: "No fixed races match" }).waitFor();
    await press(page, "link", "Look in every state");
    assert.deepEqual(await listedIds(page), found);
  });

  test("pages follow the cursor to the end", async (page) => {
    await go(page, at(shop.name, "races?limit=7"));
    const seen = await listedIds(page);
    while (await page.getByRole("link", { name: "Next page" }).count()) {
      await press(page, "link", "Next page");
      seen.push(...(await listedIds(page)));
    }
    assert.match(page.url(), /cursor=/);
    assert.deepEqual(seen, await idsOf("state=open"));
    await press(page, "link", "First page");
    assert.deepEqual(await listedIds(page), seen.slice(0, 7));
  });

  test("runs show their verdicts and filter by suite", async (page) => {
    await go(page, at(shop.name, "runs"));
    await assertShows(rows(page).nth(0), new RegExp(`Fail\\s+${shop.failed.id}\\s+pr-new-access[^]*1 new`));
    await assertShows(rows(page).nth(1), /Inconclusive[^]*nothing proved/);
    await page.getByLabel("Filter by suite").selectOption("nightly");
    await settled(page);
    assert.deepEqual(await listedIds(page), [shop.passed.id]);
    await press(page, "link", "Pass");
    await assertShows(page.locator("h1"), /Passed: no new races/);
  });

  test("a failed run has its new and known races, its links and its log", async (page) => {
    await go(page, shop.failed.url);
    await assertShows(page.locator("h1"), /Failed: 1 new race/);
    const fresh = page.getByRole("region", { name: "New races" });
    assert.ok((await fresh.innerText()).includes(shop.newRace.title));
    assert.equal(await rows(page.getByRole("region", { name: "Known races" })).count(), shop.failed.counts.known);
    assert.ok((await page.getByRole("link", { name: "CI job" }).getAttribute("href")).startsWith(JOB));
    const commit = page.getByRole("link", { name: shop.commit.slice(0, 7) });
    assert.equal(await commit.getAttribute("href"), `${REPOSITORY}/commit/${shop.commit}`);

    const [download] = await Promise.all([page.waitForEvent("download"), press(page, "link", "Log")]);
    const log = fs.readFileSync(await download.path(), "utf8");
    assert.equal(log.match(/WARNING: ThreadSanitizer/g).length, shop.failed.reports.length);
  });

  test("an inconclusive run names its problem and has nothing green", async (page) => {
    await go(page, shop.inconclusive.url);
    await assertShows(page.locator("h1"), /Inconclusive/);
    await assertShows(page.locator(".notice.warn"), /unexpected memory mapping/);
    assert.equal(await page.locator(".good").count(), 0);
    assert.doesNotMatch(await page.locator("main").innerText(), /reported nothing|no new races/i);
  });
}
