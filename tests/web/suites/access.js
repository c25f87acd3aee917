import assert from "node:assert/strict";
import { after, before } from "node:test";
import { assertAccessible } from "../audit.js";
import { assertShows, go, press, signIn } from "../browser.js";
import { startServer } from "../programs.js";
import { loadUntriaged } from "../projects.js";

export function accessTests({ test }) {
  let server;
  before(async () => {
    server = await startServer();
  });
  after(() => server.stop());

  test("an empty server shows the command for the first upload", async (page) => {
    await go(page, server.url);
    assert.equal(await page.locator("pre").first().innerText(), `racebook run --server ${server.url} -- dune runtest`);
    await assertAccessible(page);
  });

  test(
    "a token signs in at the address that was asked for, and its scope decides the buttons",
    async (page) => {
      const [race] = loadUntriaged(server, "private").run.races;
      const tokenFor = (scope) => server.admin("token", "create", "--project", "private", "--scope", scope);
      const [reader, triager] = [tokenFor("read"), tokenFor("triage")];
      const heading = page.getByRole("heading", { name: race.title, level: 1 });
      await go(page, race.url);
      await signIn(page, "wrong");
      await assertShows(page.getByRole("alert").filter({ hasText: /./ }), /token/);
      await assertAccessible(page);

      await signIn(page, reader);
      await heading.waitFor();
      assert.equal(await page.getByRole("button", { name: "Accept" }).count(), 0);
      assert.doesNotMatch(
        await page.evaluate(() => document.cookie + JSON.stringify([localStorage, sessionStorage])),
        new RegExp(reader),
      );
      await press(page, "button", "Sign out");
      await signIn(page, triager);
      await heading.waitFor();
      await page.reload();
      await press(page, "button", "Accept");
      await press(page.getByRole("dialog"), "button", "Accept");
      await page.getByRole("region", { name: "History" }).getByText("accepted it").waitFor();
      await press(page, "button", "Sign out");
      await page.getByLabel("Token").waitFor();

      server.admin("project", "--project", "private", "--public");
      await page.reload();
      await heading.waitFor();
      assert.equal(await page.getByRole("button", { name: "Ignore" }).count(), 0);
      await press(page, "link", "Sign in");
      await signIn(page, triager);
      await page.getByRole("button", { name: "Ignore" }).waitFor();
      await press(page, "button", "Sign out");
      await page.getByRole("link", { name: "Sign in" }).waitFor();
    },
    { refusals: /status of 401/ },
  );
}
