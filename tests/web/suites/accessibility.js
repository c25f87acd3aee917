import assert from "node:assert/strict";
import { assertAccessible } from "../audit.js";
import { go, PHONE, press } from "../browser.js";

export function accessibilityTests({ test, server, shop, bank, at }) {
  const pages = [
    server.url,
    at(shop.name, "races?limit=3"),
    at(shop.name, "runs"),
    shop.failed.url,
    shop.inconclusive.url,
    shop.newRace.url,
    bank.races[0].url,
  ];

  test("axe-core finds nothing serious on any page, in either theme", async (page) => {
    for (const address of pages) {
      await go(page, address);
      await page.locator("details").evaluateAll((all) => all.slice(-3).forEach((details) => (details.open = true)));
      await assertAccessible(page);
    }
    await go(page, at(shop.name, "races?limit=3"));
    await page.getByLabel("Select all").check();
    await assertAccessible(page);
    await press(page, "button", "Ignore");
    await assertAccessible(page);
  });

  test("no page is wider than a phone, and none cuts its content off", async (page) => {
    await page.setViewportSize(PHONE);
    for (const address of pages) {
      await go(page, address);
      const beyond = await page
        .locator("body *")
        .evaluateAll((all) =>
          all
            .filter((element) => element.checkVisibility() && element.getBoundingClientRect().right > innerWidth)
            .map((element) => element.outerHTML.slice(0, 100)),
        );
      assert.deepEqual(beyond, [], address);
    }
  });

  test("a phone shows every tab whole, and can select all", async (page) => {
    await page.setViewportSize(PHONE);
    await go(page, at(shop.name, "races?limit=3"));
    const isClipped = (element) => element.scrollWidth > element.clientWidth;
    for (const part of await page.locator(".top-bar nav, .segments, .segments label").all()) {
      assert.ok(!(await part.evaluate(isClipped)), await part.innerText());
    }
    await page.getByText("Select all").click();
    assert.match(await page.locator(".selection").innerText(), /^3 selected/);
  });
}
