import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { assertShows, go, press, settled } from "../browser.js";
import { startServer } from "../programs.js";

const PREFIX = "/tools/racebook";

/** Serves `target` below PREFIX, and nothing elsewhere, until the test ends. Gives its address. */
async function startProxy(target, t) {
  const proxy = http.createServer((request, response) => {
    if (!request.url.startsWith(`${PREFIX}/`)) return response.writeHead(404).end();
    const { method, headers } = request;
    request.pipe(
      http
        .request(target + request.url.slice(PREFIX.length), { method, headers, agent: false }, (reply) =>
          reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
        )
        .on("error", () => response.writeHead(502).end("<h1>502 Bad Gateway</h1>")),
    );
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    proxy.close();
    proxy.closeAllConnections();
  });
  return `http://127.0.0.1:${proxy.address().port}${PREFIX}/`;
}

const focusedText = (page) => page.evaluate(() => document.activeElement.textContent);

export function navigationTests({ test, server, shop, at }) {
  test("back and reload keep the filters and the place on the page", async (page) => {
    await page.setViewportSize({ width: 1280, height: 400 });
    await go(page, at(shop.name, "races"));
    await page.getByLabel("Sort").selectOption("reports");
    await settled(page);
    const titles = await page.locator("[data-row]").allInnerTexts();
    await page.locator("[data-row]").last().scrollIntoViewIfNeeded();
    const scroll = await page.evaluate(() => scrollY);
    await page.locator("[data-row]").last().click();
    await page.getByRole("heading", { name: titles.at(-1), level: 1 }).waitFor();
    for (const step of [() => page.goBack(), () => page.reload()]) {
      await step();
      await settled(page);
      assert.equal(await page.getByLabel("Sort").inputValue(), "reports");
      assert.deepEqual(await page.locator("[data-row]").allInnerTexts(), titles);
      assert.ok(scroll > 0 && (await page.evaluate(() => scrollY)) === scroll);
    }
    await page.goBack();
    await settled(page);
    assert.equal(await page.getByLabel("Sort").inputValue(), "");
  });

  test("the keyboard searches, moves, selects and opens", async (page) => {
    const type = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await go(page, shop.failed.url);
    await type("/");
    await page.locator("input[type=search]:focus").waitFor();
    await type("j", "k");
    assert.equal(await page.getByRole("searchbox").inputValue(), "jk");
    await type("Backspace", "Backspace", "l", "i", "b", "Escape");
    await page.waitForURL(/q=lib/);
    await settled(page);
    const titles = await page.locator("[data-row]").allInnerTexts();
    await type("j", "j", "j", "k", "x");
    assert.equal(await focusedText(page), titles[1]);
    await assertShows(page.getByRole("group", { name: "Selected races" }), /1 selected/);
    await type("Tab");
    assert.ok(
      await page
        .locator(".selection button")
        .first()
        .evaluate((button) => button.matches(":focus")),
    );
    await type("Shift+Tab");
    assert.equal(await focusedText(page), titles[1]);
    await type("?");
    await assertShows(page.getByRole("dialog"), /Next row/);
    await type("Escape", "Enter");
    await page.getByRole("heading", { name: titles[1], level: 1 }).waitFor();
  });

  test("everything works below a proxy's path prefix", async (page, t) => {
    const root = await startProxy(server.url, t);
    await go(page, root);
    await press(page, "link", "bank");
    await page.locator("[data-row]").click();
    await press(page, "button", "Add note");
    await page.getByRole("textbox").fill("Through the proxy");
    await press(page.getByRole("dialog"), "button", "Add note");
    await page.getByRole("region", { name: "History" }).getByText("Through the proxy").waitFor();
    await press(page, "link", "a run");
    const links = await page.locator("a").evaluateAll((all) => all.map((link) => link.href));
    assert.deepEqual(
      links.filter((link) => !link.startsWith(root)),
      [],
    );
  });

  test(
    "a server that is down behind its proxy is named as the cause",
    async (page, t) => {
      const own = await startServer();
      await go(page, await startProxy(own.url, t));
      await own.stop();
      await page.evaluate(() => (location.hash = "/projects/shop/runs"));
      await page.getByRole("heading", { name: "The server is not answering" }).waitFor();
      await assertShows(
        page.locator("main"),
        /HTTP 502\)\. It may be down or restarting\.\s+Check that the server runs/,
      );
    },
    { refusals: /status of 502/ },
  );

  test("the theme follows the system until it is switched, and the switch lasts", async (page) => {
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    await go(page, server.url);
    const light = await background();
    await page.emulateMedia({ colorScheme: "dark" });
    const dark = await background();
    assert.notEqual(dark, light);
    await press(page, "button", "Switch between light and dark");
    await page.reload();
    assert.equal(await background(), light);
    await press(page, "button", "Switch between light and dark");
    assert.equal(await background(), dark);
  });

  test(
    "wrong addresses, a slow server and a lost one each say what to do",
    async (page) => {
      for (const wrong of [
        at(shop.name, "races/zzz"),
        at("nobody", "runs"),
        `${server.url}/#/nonsense`,
        `${server.url}/#/projects/%`,
      ]) {
        await go(page, wrong);
        await assertShows(page.locator("main"), /^Not found[^]*See all projects/);
      }
      const held = new Promise((resolve) => page.route("**/api/v1/projects", resolve, { times: 1 }));
      await page.getByRole("link", { name: "See all projects" }).click();
      await page.getByText("Loading…").waitFor();
      await (await held).abort();
      await page.getByRole("heading", { name: "No connection" }).waitFor();
      await press(page, "button", "Try again");
      await assertShows(page.locator("h1"), /Projects/);
    },
    { refusals: /status of 404|ERR_FAILED/ },
  );
}
