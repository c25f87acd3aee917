import assert from "node:assert/strict";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { raceMarkdown } from "../../../web/js/lib/markdown.js";
import { go } from "../browser.js";
import { Checkout, scratch } from "../programs.js";

const hostile = (field) => `</script><!--<script><img/src=x/onerror=alert(1)>"'&amp;${field}`;
const FILE = `${hostile("file")}.c`;
const SOURCE = `void f(void) {\n  puts("\`\`\`"); // ${hostile("source")}\n}\n`;
const LOG = `==================
WARNING: ThreadSanitizer: data race (pid=1)
  Write of size 4 at 0x1000 by thread T1:
    #0 ${hostile("function")} ${FILE}:2 (a.out+0x10)

  Previous read of size 4 at 0x1000 by main thread:
    #0 ${hostile("function")} ${FILE}:2 (a.out+0x20)

  Thread T1 '${hostile("thread")}' (tid=2, running) created by main thread at:
    #0 main ${FILE}:1 (a.out+0x30)

SUMMARY: ThreadSanitizer: data race
==================
`;

/** The fields whose values the server chooses from a few words, or by which documents refer to each other. */
const FIXED_FIELDS =
  /^(id|run|pair|verdict|state|status|type|operation|owner|language|at|created_at|scopes|mutex|cycle)$/;

/** `value` with every other text replaced, and every absent address supplied. */
function poisoned(value, key, project) {
  if (FIXED_FIELDS.test(key) && typeof value === "string") return value;
  if (key.endsWith("url")) return "javascript:alert(1)//https://example.invalid";
  if (Array.isArray(value)) return value.map((item) => poisoned(item, key, project));
  if (value && typeof value === "object") {
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, poisoned(item, name, project)]));
  }
  return typeof value === "string" && key !== "sites" && value !== project ? hostile(key) : value;
}

async function assertOnlyText(page, fields) {
  assert.equal(await page.locator("body img, body script, [onerror]").count(), 0);
  const links = await page.locator("body [href]").evaluateAll((all) => all.map((link) => link.getAttribute("href")));
  assert.deepEqual(
    links.filter((link) => !/^(#\/|api\/v1\/|https?:\/\/)/.test(link)),
    [],
  );
  const text = await page.locator("body").textContent();
  assert.deepEqual(
    fields.filter((field) => !text.includes(hostile(field))),
    [],
    page.url(),
  );
}

export function hostileTextTests({ test, server, shop, at }) {
  test("what a log, a checkout and a person supply stays text on every page and in the file", async (page) => {
    const project = `${hostile("project")}?#%`;
    const checkout = new Checkout(server, project);
    checkout.commit({ [FILE]: SOURCE });
    const upload = (...args) =>
      checkout.upload(LOG, ["--branch", hostile("branch"), "--suite", hostile("suite"), ...args]);
    const { id } = upload().races[0];
    await server.api(project, "/triage", { action: "note", races: [id], note: hostile("note") });
    await server.api(project, "/triage", { action: "ignore", races: [id], note: hostile("reason") });
    const file = path.join(scratch, "hostile.html");
    const run = upload("--html", file);

    const onRun = ["project", "branch", "suite", "function", "file"];
    const onRace = [...onRun, "source", "thread", "note", "reason"];
    for (const [address, fields] of [
      [server.url, ["project", "branch"]],
      [at(project, "races?state=all"), onRun],
      [
        at(project, `races?q=${encodeURIComponent(hostile("q"))}&kind=${encodeURIComponent(hostile("kind"))}`),
        ["kind"],
      ],
      [at(project, "runs"), ["branch", "suite"]],
      [run.url, onRun],
      [run.races[0].url, onRace],
      [pathToFileURL(file).href, onRun],
      [pathToFileURL(file).href + new URL(run.races[0].url).hash, onRace],
    ]) {
      await go(page, address);
      await assertOnlyText(page, fields);
    }

    const markdown = raceMarkdown(await server.api(project, `/races/${id}`), null);
    assert.ok(markdown.includes(hostile("source")));
    const outsideCode = markdown.replace(/^(`{3,})\w*\n[^]*?\n\1$/gm, "").replace(/(`+).*?\1/g, "");
    assert.doesNotMatch(outsideCode, /script|`/);
  });

  test("so does every other text of every document, and no address but http and https is a link", async (page) => {
    await page.route("**/api/v1/**", async (route) => {
      const response = await route.fetch();
      await route.fulfill({ response, json: poisoned(await response.json(), "", shop.name) });
    });
    for (const [address, fields] of [
      [server.url, ["name", "branch"]],
      [at(shop.name, "races"), ["title", "kind", "file", "suites"]],
      [at(shop.name, "runs"), ["branch", "commit", "suite"]],
      [shop.inconclusive.url, ["problems", "base"]],
      [shop.failed.url, ["why", "title"]],
      [shop.newRace.url, ["why", "function", "lines", "raw", "header", "grouping", "thread"]],
    ]) {
      await go(page, address);
      await assertOnlyText(page, fields);
    }
  });
}
