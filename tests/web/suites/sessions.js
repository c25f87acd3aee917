import assert from "node:assert/strict";
import { after, before } from "node:test";
import { assertAccessible } from "../audit.js";
import { assertShows, awaitText, go, press, settled, signIn, submit } from "../browser.js";
import { startServer } from "../programs.js";
import { loadUntriaged } from "../projects.js";

const listedProjects = (page) => page.locator("a[data-row]").allInnerTexts();

export function sessionTests({ test }) {
  let server, race;
  const tokenFor = (project, name = project, on = server) =>
    on.admin("token", "create", "--project", project, "--scope", "triage", "--name", name);
  const refusals = /status of 40[13]/;

  /** Signs in to a project in a browser that holds nothing yet. */
  async function begin(page, url, token) {
    await page.context().clearCookies();
    await go(page, url);
    await signIn(page, token);
  }

  async function addToken(page, token) {
    await go(page, `${server.url}/#/`);
    await press(page, "link", "Add a token");
    await signIn(page, token);
  }

  before(async () => {
    server = await startServer();
    [race] = loadUntriaged(server, "one").run.races;
  });
  after(() => server.stop());

  test(
    "a second token adds its projects, another server leaves them alone, and Sign out ends all",
    async (page, t) => {
      await begin(page, server.url, tokenFor("one"));
      await addToken(page, tokenFor("two"));
      assert.deepEqual(await listedProjects(page), ["one", "two"]);
      await assertShows(page.getByRole("banner"), /two, one/);

      const neighbour = await startServer();
      t.after(() => neighbour.stop());
      const token = tokenFor("three", "three", neighbour);
      await go(page, neighbour.url);
      await signIn(page, token);
      await go(page, race.url);
      await page.getByRole("button", { name: "Accept" }).waitFor();

      const cookies = await page.context().cookies();
      await press(page, "button", "Sign out");
      assert.doesNotMatch(await page.locator("main").innerText(), /have been signed out/);
      await page.context().addCookies(cookies);
      await go(page, `${server.url}/#/`);
      await page.getByLabel("Token").waitFor();
      await go(page, neighbour.url);
      assert.deepEqual(await listedProjects(page), ["three"]);
    },
    { refusals },
  );

  test(
    "a dialog whose token is revoked says so, signs in again and saves what was typed",
    async (page) => {
      const token = tokenFor("one", "before");
      await begin(page, race.url, token);
      server.admin("token", "revoke", token);
      await submit(page, "Add note", { Note: "worth keeping" });
      const dialog = page.getByRole("dialog");
      await awaitText(dialog, /session has ended, or its token was revoked/);
      assert.doesNotMatch(await page.locator("body").innerText(), /Bearer|before\s+Sign out/);
      await assertAccessible(page);

      await dialog.getByLabel("Token").fill("wrong");
      await page.keyboard.press("Enter");
      await awaitText(dialog, /token is not valid/);
      await dialog.getByLabel("Token").fill(tokenFor("one", "afterwards"));
      await page.keyboard.press("Enter");
      await awaitText(page.getByRole("region", { name: "History" }), /afterwards[^]*worth keeping/);
      assert.doesNotMatch(await page.locator("main").innerText(), /have been signed out/);
    },
    { refusals },
  );

  test("behind a proxy that signs people in, the page names the person and has no Sign out", async (page) => {
    const token = server.admin("token", "create", "--all-projects", "--scope", "triage", "--person-header", "Person");
    const added = { authorization: `Bearer ${token}`, person: "reviewer" };
    await page.context().clearCookies();
    await page.route("**/api/**", (route) => route.continue({ headers: { ...route.request().headers(), ...added } }));
    await go(page, race.url);
    await assertShows(page.getByRole("banner"), /reviewer\s*$/);
    await submit(page, "Add note", { Note: "by proxy" });
    await awaitText(page.getByRole("region", { name: "History" }), /reviewer[^]*by proxy/);
  });

  test(
    "projects do not vanish without a word when one of two sign-ins ends, or the last",
    async (page) => {
      const token = tokenFor("one");
      await begin(page, server.url, token);
      await addToken(page, tokenFor("two"));
      server.admin("token", "revoke", token);
      await page.evaluate(() => dispatchEvent(new Event("focus")));
      await awaitText(page.locator("main"), /signed out of one/);
      await page.getByRole("link", { name: "one", exact: true }).waitFor({ state: "detached" });
      await assertShows(page.getByRole("banner"), /two\s+Sign out/);
      await assertAccessible(page);
      await press(page.locator("main"), "button", "Dismiss");

      await page.context().clearCookies();
      await page.getByRole("link", { name: "two", exact: true }).click();
      await settled(page);
      await assertShows(page.locator("main"), /signed out of two[^]*Token/);
      assert.doesNotMatch(await page.getByRole("banner").innerText(), /Sign out/);
    },
    { refusals },
  );
}
