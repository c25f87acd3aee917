// Decisions that meet a slow server, or none.
import assert from "node:assert/strict";
import { assertShows, awaitText, go, press, submit } from "../browser.js";
import { numbered } from "../logs.js";

const PROJECT = "saving";
const alert = (page) => page.locator("dialog [role=alert]");

/** The next decision, held on its way to the server. */
async function holdNext(page) {
  let hold;
  const held = new Promise((resolve) => (hold = resolve));
  await page.route("**/triage", hold, { times: 1 });
  return () => held;
}

export function savingTests({ test, server }) {
  const raceNumber = async (index) => (await server.upload(PROJECT, numbered(3))).races[index];
  const notes = async ({ id }) => (await server.api(PROJECT, `/races/${id}`)).history.map(({ note }) => note);

  test("a slow save shows progress, offers no false Cancel, and tells its outcome after the dialog is closed", async (page) => {
    const race = await raceNumber(0);
    await go(page, race.url);
    const held = await holdNext(page);
    await submit(page, "Add note", { Note: "Slow" });
    await page.getByText("Waiting for the server. Closing this does not stop it.").waitFor();
    assert.equal(await page.getByRole("button", { name: "Cancel" }).count(), 0);
    await page.keyboard.press("Enter");
    await page.getByRole("button", { name: "Close" }).click();
    await assertShows(page.locator(".toast"), /still waiting for the server/);
    await (await held()).continue();
    await page.getByRole("region", { name: "History" }).getByText("Slow").waitFor();
    await assertShows(page.locator(".toast"), /^Added a note to 1 race\.$/);
    assert.deepEqual(await notes(race), ["Slow"]);
  });

  test(
    "a save that fails after its dialog was closed brings back what was typed",
    async (page) => {
      const race = await raceNumber(1);
      await go(page, race.url);
      const held = await holdNext(page);
      await submit(page, "Add note", { Note: "Worth keeping" });
      await page.keyboard.press("Escape");
      await page.getByRole("dialog").waitFor({ state: "detached" });
      await (await held()).fulfill({ status: 502, body: "<h1>Bad Gateway</h1>" });
      await awaitText(alert(page), /may be down or restarting[^]*may have been saved or not/);
      assert.equal(await page.getByRole("dialog").getByLabel("Note").inputValue(), "Worth keeping");
      await press(page.getByRole("dialog"), "button", "Add note");
      assert.deepEqual(await notes(race), ["Worth keeping"]);
    },
    { refusals: /status of 502/ },
  );

  test(
    "a retry after a lost answer stores one note",
    async (page) => {
      const race = await raceNumber(2);
      await go(page, race.url);
      await page.route("**/triage", (route) => route.fetch().then(() => route.abort()), { times: 1 });
      await submit(page, "Add note", { Note: "Once" });
      await awaitText(alert(page), /did not answer/);
      await page.locator(".history").getByText("Once").waitFor();
      await press(page.getByRole("dialog"), "button", "Add note");
      await assertShows(page.locator(".toast"), /^Added a note to 1 race/);
      assert.deepEqual(await notes(race), ["Once"]);
    },
    { refusals: /ERR_FAILED/ },
  );

  test("a warning shows its commands as code", async (page) => {
    await go(page, (await server.upload("warned", numbered(1))).url);
    await submit(page, "Accept", {}, "Accept all");
    await assertShows(page.locator(".toast code"), /^racebook run/);
    assert.doesNotMatch(await page.locator(".toasts").innerText(), /`/);
  });
}
