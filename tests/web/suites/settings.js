import assert from "node:assert/strict";
import { after, before } from "node:test";
import { assertAccessible } from "../audit.js";
import { assertShows, awaitText, decide, go, listedIds, PHONE, press, settled, signIn, submit } from "../browser.js";
import { startServer } from "../programs.js";
import { loadUntriaged } from "../projects.js";

const region = (page, name) => page.getByRole("region", { name, exact: true });
const HOSTILE = "<img src=x>/a b";

export function settingsTests({ test }) {
  let server;
  const at = (project, view) => `${server.url}/#/projects/${encodeURIComponent(project)}/${view}`;
  before(async () => {
    server = await startServer();
  });
  after(() => server.stop());

  test("the settings page changes rules, the webhook and the name", async (page) => {
    loadUntriaged(server, "first");
    await go(page, at("first", "races"));
    await press(page, "link", "Settings");
    await decide(page, "Add rule", { Library: "Re", Reason: HOSTILE, Until: "2999-01-02" }, "Ignore a library");
    await decide(page, "Add rule", { Function: "Guard.set" }, "Skip a helper");
    await assertShows(region(page, "Rules"), /inside Re\s+<img src=x>\/a b\s+By local.*until 2999-01-02/);
    await assertAccessible(page);
    await decide(page, "Remove", {}, "Remove the rule for Re");
    assert.deepEqual(
      (await server.api("first", "")).rules.map((rule) => rule.name),
      ["Guard.set"],
    );

    await page.getByLabel("Address").fill(`${server.url}/hook`);
    await press(page, "button", "Save webhook");
    await press(page, "button", "Copy the signing secret");
    const { webhook } = await server.api("first", "/settings");
    assert.deepEqual(
      [webhook.url, webhook.secret],
      [`${server.url}/hook`, await page.evaluate(() => navigator.clipboard.readText())],
    );
    await decide(page, "Remove webhook");
    assert.equal((await server.api("first", "/settings")).webhook, null);

    await page.getByLabel("Project name").fill(HOSTILE);
    await press(page, "button", "Rename");
    await page.waitForURL(at(HOSTILE, "settings"));
    await awaitText(page.getByRole("banner"), HOSTILE);
    assert.equal((await server.api(HOSTILE, "")).rules.length, 1);
  });

  test(
    "deleting a run first shows the decisions that go with it",
    async (page) => {
      const { run } = loadUntriaged(server, "second");
      const [seen, unseen] = run.races;
      const note = (race) => server.api("second", "/triage", { action: "note", races: [race.id], note: "look" });
      await note(seen);
      await go(page, at("second", "settings"));
      await page.getByLabel("Run number").fill("9");
      await press(page, "button", "Review");
      await assertShows(region(page, "Delete a run"), /no run "9"/);

      await go(page, run.url);
      await press(page, "button", "Delete run");
      const dialog = page.getByRole("dialog");
      await awaitText(dialog, `${seen.title} (note)`);
      await assertShows(dialog, new RegExp(`takes with it ${run.races.length} races`));
      await assertAccessible(page);
      await note(unseen);
      await press(dialog, "button", "Delete run");
      await awaitText(page.locator(".toast"), `meanwhile went with it, about ${unseen.id}.`);
      await page.waitForURL(at("second", "runs"));
      await settled(page);
      assert.deepEqual(await listedIds(page), []);
    },
    { refusals: /status of 404/ },
  );

  test(
    "only an admin sees the rest, on a phone too, and deletes a project by typing its name",
    async (page) => {
      const tokenFor = (scope, ...more) =>
        server.admin("token", "create", "--project", "third", "--scope", scope, ...more);
      const [triager, admin] = [tokenFor("triage"), tokenFor("admin", "--project", "fourth")];
      await page.setViewportSize(PHONE);
      await go(page, at("third", "settings"));
      await signIn(page, triager);
      await page.getByRole("button", { name: "Skip a helper" }).waitFor();
      assert.equal(await page.getByRole("button", { name: "Delete project" }).count(), 0);
      await press(page, "link", "Add a token");
      await signIn(page, admin);
      await decide(page, "Make public");
      await assertShows(region(page, "Who may read it"), /Public: anyone/);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.width);
      const [tab, signOut] = await Promise.all(
        [page.getByRole("link", { name: "Settings" }), page.getByRole("button", { name: "Sign out" })].map((each) =>
          each.boundingBox(),
        ),
      );
      assert.ok(tab.y >= signOut.y + signOut.height, "Sign out covers the tab");
      await assertAccessible(page);

      await submit(page, "Delete project", { name: "fourth" });
      const dialog = page.getByRole("dialog");
      await awaitText(dialog, /revokes 1 token[^]*not the project's name/);
      await dialog.getByLabel("name").fill("third");
      await press(dialog, "button", "Delete project");
      await page.getByRole("heading", { name: "Projects" }).waitFor();
      assert.deepEqual(await page.locator("a[data-row]").allInnerTexts(), ["fourth"]);
      assert.doesNotMatch(await page.locator("main").innerText(), /signed out/);
    },
    { refusals: /status of 401/ },
  );
}
