// The main pages and the HTML file in a stock Firefox. all.test.js has the details, in Chromium.
import assert from "node:assert/strict";
import { after, describe, it } from "node:test";
import { pathToFileURL } from "node:url";
import playwright from "playwright-core";
import { assertShows, awaitText, DESKTOP, findBrowser, listedIds } from "./browser.js";
import { startServer } from "./programs.js";
import { loadShop } from "./projects.js";

const server = await startServer();
const shop = loadShop(server);
// Playwright's `firefox` needs a patched build. This one speaks WebDriver BiDi to any.
const browser = await playwright._bidiFirefox.launch({
  executablePath: findBrowser("FIREFOX", ["firefox-esr", "firefox"]),
  // Without names it can reach none of Mozilla's services.
  firefoxUserPrefs: { "network.dns.disabled": true, "network.proxy.type": 0, "network.trr.mode": 5 },
});
const page = await browser.newPage({ viewport: DESKTOP });
page.setDefaultTimeout(60_000);
const errors = [];
page.on("pageerror", (error) => errors.push(error.stack));

const heading = (text) => awaitText(page.locator("h1"), text);

async function assertAccessesSideBySide() {
  await heading(shop.newRace.title);
  const [left, right] = await page
    .locator(".access .source")
    .evaluateAll((all) => all.map((source) => source.getBoundingClientRect().toJSON()));
  assert.ok(left.right <= right.left && left.top === right.top, JSON.stringify([left, right]));
  const wash = await page
    .locator(".line.marked")
    .first()
    .evaluate((line) => getComputedStyle(line).backgroundColor);
  assert.match(wash, /^rgb\(/);
  assert.deepEqual(errors, []);
}

describe("the web view in Firefox", () => {
  after(async () => {
    await browser.close();
    await server.stop();
  });

  it("leads from the projects to a search, a race, a note and the runs", async () => {
    await page.goto(server.url);
    await page.locator("a[data-row]").click();
    await heading("Races");
    await page.locator("input[type=search]").fill(shop.newRace.title);
    await awaitText(page.locator(".segments"), /All1$/);
    assert.deepEqual(await listedIds(page), [shop.newRace.id]);
    await page.locator("a[data-row]").click();
    await assertAccessesSideBySide();

    await page.locator("button", { hasText: "Add note" }).click();
    await page.locator("dialog textarea").fill("Seen in Firefox");
    await page.locator("dialog .primary").click();
    await awaitText(page.locator(".history"), "Seen in Firefox");

    await page.locator(".tab", { hasText: "Runs" }).click();
    await heading("Runs");
    await page.locator("a[data-row]").first().click();
    await heading("Failed: 1 new race");
    assert.deepEqual(errors, []);
  });

  it("opens the HTML file and a race in it", async () => {
    await page.goto(pathToFileURL(shop.file).href);
    await heading("Failed: 1 new race");
    await page.locator("a[data-row]").first().click();
    await assertAccessesSideBySide();
    await assertShows(page.locator(".top-bar"), /Read-only copy/);
  });
});
