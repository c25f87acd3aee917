// The real server and client, in scratch folders and free of the caller's settings.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const BUILD = process.env.RACEBOOK_BUILD ?? path.join(ROOT, "build");
const SHOP = path.join(ROOT, "tests/data/shop");
const PASSED_ON = ["PATH", "ASAN_OPTIONS", "UBSAN_OPTIONS", "LSAN_OPTIONS", "TSAN_OPTIONS"];

export const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "racebook-web-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true }));
const cleanEnv = { ...Object.fromEntries(PASSED_ON.map((name) => [name, process.env[name]])), HOME: scratch };

export const shopLog = (name) => gunzipSync(fs.readFileSync(path.join(SHOP, `logs/${name}.log.gz`)));

/** One report of each shape that TSan prints. */
export const formsLog = () => fs.readFileSync(path.join(ROOT, "tests/data/forms.log"));

/** A server on a free loopback port, with an empty data folder. */
export async function startServer() {
  const data = path.join(fs.mkdtempSync(path.join(scratch, "server-")), "data");
  const program = path.join(BUILD, "racebook-server");
  const log = `${data}.stderr`;
  const child = spawn(program, ["--data", data, "--listen", "127.0.0.1:0"], {
    env: cleanEnv,
    stdio: ["ignore", "pipe", fs.openSync(log, "a")],
  });
  const exited = once(child, "exit");
  process.on("exit", () => child.kill());
  const [first] = await Promise.race([once(readline.createInterface(child.stdout), "line"), exited]);
  assert.match(String(first), /^listening on /, fs.readFileSync(log, "utf8"));
  const url = first.split(" ").at(-1);
  async function call(project, route, body, type) {
    const headers = { "Content-Type": type, Connection: "close" };
    const address = `${url}/api/v1/projects/${encodeURIComponent(project)}${route}`;
    const response = await fetch(address, { headers, ...(body && { method: "POST", body }) });
    const document = await response.json();
    assert.ok(response.ok, JSON.stringify(document));
    return document;
  }
  return {
    url,
    admin: (...args) =>
      execFileSync(program, [...args, "--data", data], { env: cleanEnv, encoding: "utf8", stdio: "pipe" }).trim(),
    /** A document below the project: a GET, or a POST of `body`. */
    api: (project, route, body) => call(project, route, body && JSON.stringify(body), "application/json"),
    /** A run of a log with no checkout, on main unless `query` names a branch. */
    upload: (project, text, query = {}) =>
      call(project, `/runs?${new URLSearchParams({ branch: "main", ...query })}`, text, "text/plain"),
    async stop() {
      child.kill();
      assert.equal((await exited)[0], 0, fs.readFileSync(log, "utf8").slice(-4000));
    },
  };
}

/** A git repository on the branch main, whose client uploads to one project of `server`. */
export class Checkout {
  constructor(server, project) {
    this.project = project;
    this.root = fs.mkdtempSync(path.join(scratch, "checkout-"));
    this.env = { ...cleanEnv, RACEBOOK_URL: server.url };
    this.git("init", "-b", "main");
  }

  exec(program, ...args) {
    return execFileSync(program, args, { cwd: this.root, env: this.env, encoding: "utf8", stdio: "pipe" }).trim();
  }

  git(...args) {
    return this.exec("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", ...args);
  }

  commit(files = {}) {
    for (const [name, text] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(path.join(this.root, name)), { recursive: true });
      fs.writeFileSync(path.join(this.root, name), text);
    }
    this.git("add", "-A");
    this.git("commit", "--allow-empty", "-m", "change");
    return this.git("rev-parse", "HEAD");
  }

  /** Commits a tree that is exactly that version of the corpus. */
  commitShop(version) {
    this.git("rm", "-rqf", "--ignore-unmatch", ".");
    fs.cpSync(path.join(SHOP, "src", version), this.root, { recursive: true });
    return this.commit();
  }

  /** Runs the client and returns its JSON. */
  racebook([command, ...args], { input, env } = {}) {
    const options = { cwd: this.root, env: { ...this.env, ...env }, input, encoding: "utf8", maxBuffer: 1 << 28 };
    const done = spawnSync(
      path.join(BUILD, "racebook"),
      [command, "--json", "--project", this.project, ...args],
      options,
    );
    const document = JSON.parse(done.stdout || "null");
    assert.ok(document && !document.error, `racebook ${command}: exit ${done.status}\n${done.stdout}\n${done.stderr}`);
    return document;
  }

  upload(log, args = [], env = {}) {
    return this.racebook(["upload", ...args, "-"], { input: log, env });
  }
}
