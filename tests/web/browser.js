// One Chromium for all tests. A test fails if its page logs an error or asks another host for anything.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";

const TIMEOUT_MS = 60_000;
const LOCAL = /^(http:\/\/127\.0\.0\.1:|file:|data:)/;
export const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 320, height: 740 };

/** The program that the environment's `variable` names, or else the first of `names` on PATH. */
export function findBrowser(variable, names) {
  const folders = process.env.PATH.split(path.delimiter);
  const candidates = names.flatMap((name) => folders.map((folder) => path.join(folder, name)));
  const program = process.env[variable] ?? candidates.find((candidate) => fs.existsSync(candidate));
  assert.ok(program, `${names[0]} is not on PATH; install it, or name it in ${variable}.`);
  return program;
}

export function launchBrowser() {
  const executablePath = findBrowser("CHROMIUM", ["chromium", "chromium-browser"]);
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Waits until the view of the current address stands. */
export async function settled(page) {
  // A change of address starts its work in a later task.
  await page.evaluate(() => new Promise((resolve) => setTimeout(resolve)));
  await page.locator("body:not(:has([aria-busy])) main").waitFor({ state: "attached" });
}

export async function go(page, url) {
  await page.goto(url);
  await settled(page);
}

/** Clicks a link or a button by its name, and waits for what that draws. */
export async function press(scope, role, name) {
  const control = scope.getByRole(role, { name, exact: true });
  await control.click();
  await settled(control.page());
}

export async function assertShows(locator, pattern) {
  assert.match(await locator.innerText(), pattern);
}

/** An address with no view clears the page, and spares the next test the loading of every module. */
function clearView() {
  document.querySelector(".toasts")?.replaceChildren();
  location.hash = "/nowhere";
}

/**
 * Lends `page` to one test after another, as opening a new one costs more than most tests do.
 * Chromium logs each refused request as an error; `refusals` matches those that a test provokes.
 */
export function lender(page, home) {
  page.setDefaultTimeout(TIMEOUT_MS);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => faults.push(message.text()));
  page.on("request", (request) => LOCAL.test(request.url()) || faults.push(request.url()));
  return async (use, { refusals } = {}) => {
    faults.length = 0;
    try {
      await use(page);
    } finally {
      await page.unrouteAll({ behavior: "ignoreErrors" });
      // Any server but the one at `home` is about to stop, and Chromium would still ask it for the icon.
      if (page.url().startsWith(`${home}/`)) await page.evaluate(clearView);
      else await page.goto("about:blank");
      await page.emulateMedia({ colorScheme: "light" });
      await page.setViewportSize(DESKTOP);
    }
    assert.deepEqual(
      faults.filter((fault) => !refusals?.test(fault)),
      [],
    );
  };
}

/** Opens an action's dialog, fills in `values` by their labels and confirms. */
export async function submit(page, action, values = {}, opener = action) {
  await page.locator("main").getByRole("button", { name: opener, exact: true }).click();
  const dialog = page.getByRole("dialog");
  for (const [label, value] of Object.entries(values)) await dialog.getByLabel(label).fill(value);
  await dialog.getByRole("button", { name: action, exact: true }).click();
}

export async function decide(page, ...action) {
  await submit(page, ...action);
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await settled(page);
}

/** The ids of the races or runs that the page lists. */
export const listedIds = (page) =>
  page.locator("a[data-row]").evaluateAll((links) => links.map((link) => link.hash.split("?")[0].split("/").at(-1)));

/** Waits until the text is there. */
export const awaitText = (locator, pattern) => locator.filter({ hasText: pattern }).first().waitFor();

export async function signIn(page, token) {
  await page.getByLabel("Token").fill(token);
  await press(page, "button", "Sign in");
}
