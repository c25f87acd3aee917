// The web view's tests. They share one server and one browser, which take longer to start than any test does.
// To run only some suites, name their files: node tests/web/all.test.js lists triage
import assert from "node:assert/strict";
import { after, describe, it } from "node:test";
import { accessTests } from "./suites/access.js";
import { accessibilityTests } from "./suites/accessibility.js";
import { causeTests } from "./suites/causes.js";
import { fileTests } from "./suites/file.js";
import { highlightTests } from "./suites/highlight.js";
import { hostileTextTests } from "./suites/hostile_text.js";
import { listTests } from "./suites/lists.js";
import { navigationTests } from "./suites/navigation.js";
import { raceTests } from "./suites/race.js";
import { runTests } from "./suites/runs.js";
import { savingTests } from "./suites/saving.js";
import { searchTests } from "./suites/search.js";
import { sessionTests } from "./suites/sessions.js";
import { settingsTests } from "./suites/settings.js";
import { triageTests } from "./suites/triage.js";
import { updateTests } from "./suites/updates.js";
import { DESKTOP, launchBrowser, lender } from "./browser.js";
import { startServer } from "./programs.js";
import { loadBank, loadShop } from "./projects.js";

const SUITES = {
  highlight: highlightTests,
  lists: listTests,
  search: searchTests,
  runs: runTests,
  race: raceTests,
  causes: causeTests,
  navigation: navigationTests,
  updates: updateTests,
  triage: triageTests,
  saving: savingTests,
  access: accessTests,
  sessions: sessionTests,
  settings: settingsTests,
  file: fileTests,
  hostile_text: hostileTextTests,
  accessibility: accessibilityTests,
};
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SUITES);
for (const name of chosen) assert.ok(name in SUITES, `${name} is not one of ${Object.keys(SUITES).join(", ")}`);

const server = await startServer();
const shop = loadShop(server);
const bank = loadBank(server);
const browser = await launchBrowser();
const context = await browser.newContext({ viewport: DESKTOP, permissions: ["clipboard-read", "clipboard-write"] });
const lend = lender(await context.newPage(), server.url);

const world = {
  server,
  shop,
  bank,
  /** The address of a view of a project. */
  at: (project, view) => `${server.url}/#/projects/${encodeURIComponent(project)}/${view}`,
  /** A test that is lent the page. */
  test: (name, use, options) => it(name, (t) => lend((page) => use(page, t), options)),
};

describe("the web view", () => {
  after(async () => {
    await browser.close();
    await server.stop();
  });
  for (const name of chosen) describe(name, () => SUITES[name](world));
});
