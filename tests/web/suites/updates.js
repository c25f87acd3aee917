// A page that stays open while the data changes.
import assert from "node:assert/strict";
import { assertShows, awaitText, go, listedIds, press, settled } from "../browser.js";
import { numbered } from "../logs.js";

// A headless browser has no other window to come back from.
const returnToWindow = (page) => page.evaluate(() => dispatchEvent(new Event("focus")));

export function updateTests({ test, server, at }) {
  test("a run appears on return to the window, and the search goes on where it was", async (page) => {
    await server.api("fresh", "/rules", { type: "skip", name: "helper" });
    await go(page, at("fresh", "races"));
    await assertShows(page.locator(".placeholder"), /No runs yet/);
    await page.getByRole("searchbox").fill("work ");
    await page.waitForURL(/q=work/);
    await settled(page);
    await server.upload("fresh", numbered(3));
    await returnToWindow(page);
    await awaitText(page.locator(".segments"), /Open3/);
    await page.keyboard.type("part1");
    assert.equal(await page.getByRole("searchbox").inputValue(), "work part1");
    await page.waitForURL(/part1/);
    await settled(page);
  });

  test("a race's page takes in a note of someone else's, and keeps what is unfolded", async (page) => {
    const [race] = (await server.upload("unfolded", numbered(1))).races;
    await go(page, race.url);
    await page.getByText("As ThreadSanitizer printed it").click();
    await server.api("unfolded", "/triage", { action: "note", races: [race.id], note: "Mine now" });
    await returnToWindow(page);
    await page.getByText("Mine now").waitFor();
    assert.ok(await page.locator(".raw pre").isVisible());
  });

  test("a selection is left alone, and the page says that it is out of date", async (page) => {
    await server.upload("selected", numbered(1));
    await go(page, at("selected", "races"));
    await page.getByLabel("Select all").check();
    await server.upload("selected", numbered(2));
    await returnToWindow(page);
    await page.getByText("This page is out of date.").waitFor();
    await assertShows(page.locator(".selection"), /^1 selected/);
    await press(page, "button", "Show the changes");
    assert.equal((await listedIds(page)).length, 2);
    assert.equal(await page.locator(".toast").count(), 0);
  });

  test("a list that stays in view looks for changes by itself", async (page) => {
    await server.upload("watched", numbered(1));
    await go(page, server.url);
    await page.evaluate(() => {
      const real = setTimeout;
      window.setTimeout = (work, delay) => (delay >= 30_000 ? ((window.poll = work), 0) : real(work, delay));
    });
    await go(page, at("watched", "runs"));
    await server.upload("watched", numbered(2));
    await page.evaluate(() => window.poll());
    assert.deepEqual(await listedIds(page), ["2", "1"]);
    await page.reload();
  });
}
