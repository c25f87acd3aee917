// The web view's tests. They share one server and one browser, which take longer to start than any test does.
import { after, describe, it } from "node:test";
import { accessTests } from "./suites/access.js";
import { accessibilityTests } from "./suites/accessibility.js";
import { fileTests } from "./suites/file.js";
import { highlightTests } from "./suites/highlight.js";
import { hostileTextTests } from "./suites/hostile_text.js";
import { listTests } from "./suites/lists.js";
import { navigationTests } from "./suites/navigation.js";
import { raceTests } from "./suites/race.js";
import { triageTests } from "./suites/triage.js";
import { DESKTOP, launchBrowser, lender } from "./browser.js";
import { startServer } from "./programs.js";
import { loadBank, loadShop } from "./projects.js";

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
  describe("highlighting", highlightTests);
  describe("lists and runs", () => listTests(world));
  describe("a race", () => raceTests(world));
  describe("navigation", () => navigationTests(world));
  describe("triage", () => triageTests(world));
  describe("access", () => accessTests(world));
  describe("the HTML file", () => fileTests(world));
  describe("hostile text", () => hostileTextTests(world));
  describe("accessibility", () => accessibilityTests(world));
});
