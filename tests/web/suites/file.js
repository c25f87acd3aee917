import assert from "node:assert/strict";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { assertShows, go, press, settled } from "../browser.js";
import { numbered } from "../logs.js";
import { Checkout, scratch } from "../programs.js";

/** What the page's policy says to a script that an attacker got into it. */
function injectScript(page) {
  return page.evaluate(
    () =>
      new Promise((resolve) => {
        document.addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
        window.ran = () => resolve("the script ran");
        document.body.append(Object.assign(document.createElement("script"), { textContent: "ran()" }));
      }),
  );
}

export function fileTests({ test, server, shop }) {
  const address = pathToFileURL(shop.file).href;

  test("it shows the run and its races as the server does, read-only and with no network", async (page) => {
    await go(page, shop.newRace.url);
    const served = await page.locator(".accesses").innerText();
    const fetched = [];
    const record = (request) => request.url().startsWith("data:") || fetched.push(request.url());
    page.on("request", record);

    await go(page, address);
    await assertShows(page.locator("h1"), /Failed: 1 new race/);
    assert.equal(await page.locator("[data-row]").count(), shop.failed.races.length);
    await page.locator("[data-row]").first().click();
    await assertShows(page.locator(".notice.bad"), /fails the build/);
    assert.equal(await page.locator(".accesses").innerText(), served);
    assert.equal(await page.getByRole("button", { name: /Accept|Ignore|Split/ }).count(), 0);
    page.off("request", record);
    assert.deepEqual(fetched, [address]);

    await page.reload();
    await settled(page);
    const targets = await page
      .locator("a[href^='#']")
      .evaluateAll((links) => links.map((link) => link.getAttribute("href")));
    assert.deepEqual(
      targets.filter((target) => !target.endsWith(`/runs/${shop.failed.id}`)),
      [],
    );
    await press(page, "link", "See the run");
    await assertShows(page.locator("h1"), /Failed/);
  });

  test("it says when it holds only some of the run's races", async (page) => {
    const file = path.join(scratch, "large.html");
    new Checkout(server, "large").upload(numbered(120), ["--html", file]);
    await go(page, pathToFileURL(file).href);
    await page.getByText("This file holds the pages of 100 of the run's 120 races").waitFor();
    assert.equal(await page.locator("a[data-row]").count(), 100);
    assert.equal(await page.locator("tr:not(:has(a[data-row]))", { hasText: "no page in this file" }).count(), 20);
  });

  test(
    "its policy, like the server's, refuses an inline script",
    async (page) => {
      for (const url of [address, server.url]) {
        await go(page, url);
        assert.equal(await injectScript(page), "script-src-elem");
      }
    },
    { refusals: /Content Security Policy/ },
  );
}
