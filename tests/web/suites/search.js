import assert from "node:assert/strict";
import { before } from "node:test";
import { assertShows, decide, go, listedIds, press, settled } from "../browser.js";
import { numbered } from "../logs.js";
import { loadUntriaged } from "../projects.js";

const PROJECT = "search";

async function search(page, text) {
  await page.getByRole("searchbox").fill(text);
  await page.keyboard.press("Enter");
  await settled(page);
}

const tabs = async (page) => (await page.locator(".segments").innerText()).replace(/\s+/g, " ");

export function searchTests({ test, server, at }) {
  let races;
  before(() => ({ races } = loadUntriaged(server, PROJECT).run));
  const raceAt = (place) => races.find(({ sites }) => sites.some(({ file, line }) => `${file}:${line}` === place));

  test("a place, a pasted title, a merged race's id and many words each find the race", async (page) => {
    const ids = [raceAt("lib/visits.ml:4").id, raceAt("lib/money.ml:4").id];
    const [kept] = (await server.api(PROJECT, "/triage", { action: "merge", races: ids })).races;
    const long = raceAt("test/run_tests.ml:73");
    await go(page, at(PROJECT, "races"));
    for (const [text, wanted] of [
      ["lib/stats.ml:9", raceAt("lib/stats.ml:9")],
      [long.title, long],
      [ids.find((id) => id !== kept.id), kept],
      ["shop cache lookup store evict lib ml and race", raceAt("lib/cache.ml:9")],
    ]) {
      await search(page, text);
      assert.deepEqual(await listedIds(page), [wanted.id], text);
    }
    await search(page, "lib/stats.ml:70");
    await press(page, "link", "Look in the whole file");
    assert.equal((await listedIds(page)).length, 2);
  });

  test("the tabs count what they would show, also after others have triaged", async (page) => {
    await go(page, at(PROJECT, "races?q=stats.ml"));
    assert.equal(await tabs(page), "Open 2 New 2 Regressed 0 Quiet 0 Fixed 0 Ignored 0 All 2");
    await server.api(PROJECT, "/triage", { action: "ignore", races: [raceAt("lib/stats.ml:9").id], note: "Benign" });
    await page.getByRole("radio", { name: "Ignored" }).check();
    await settled(page);
    assert.equal(await tabs(page), "Open 1 New 1 Regressed 0 Quiet 0 Fixed 0 Ignored 1 All 2");
    await search(page, "cache.ml");
    assert.equal(await tabs(page), "Open 1 New 1 Regressed 0 Quiet 0 Fixed 0 Ignored 0 All 1");
  });

  test("accepting all of the last page leads to the races that remain", async (page) => {
    await server.upload("last-page", numbered(5));
    await go(page, at("last-page", "races?state=new&limit=3"));
    const first = await listedIds(page);
    await press(page, "link", "Next page");
    await page.getByLabel("Select all").check();
    await decide(page, "Accept");
    assert.deepEqual(await listedIds(page), first);
    await assertShows(page.locator(".segments"), /New\s+3/);
    assert.doesNotMatch(page.url(), /cursor/);
  });
}
