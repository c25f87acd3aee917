// The server's JSON API or, in an exported file, the documents that the file holds.
import { queryText } from "./route.js";

/** @type {{start: string, documents: Record<string, unknown>} | null} */
export const snapshot = JSON.parse(document.getElementById("snapshot")?.textContent ?? "null");

export class ApiError extends Error {
  /**
   * @param {number} status HTTP's, or 0 if there was no answer.
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * No answer came from racebook, so what was asked of it may have been done or not.
 * Its status is 0, or that of a proxy which got no answer itself.
 */
export class NoAnswer extends ApiError {}

/** Racebook wants a token that the browser does not hold. */
export class Refusal extends ApiError {}

/** @type {() => unknown} */
let beforeRefusal = () => null;

/** @param {() => Promise<unknown>} listener Each refusal waits for it. */
export function onRefusal(listener) {
  beforeRefusal = listener;
}

const GATEWAY_FAILURES = [502, 503, 504];

/** @param {number} status Of an answer that is not racebook's. */
function foreignAnswer(status) {
  if (GATEWAY_FAILURES.includes(status)) {
    return new NoAnswer(status, `The server did not answer its proxy (HTTP ${status}). It may be down or restarting.`);
  }
  if (status === 401) {
    return new ApiError(status, "The proxy wants you to sign in again. Do that in another tab, and try again here.");
  }
  return new ApiError(status, `The answer (HTTP ${status}) is not racebook's. Check the proxy.`);
}

/**
 * @param {string} method
 * @param {string} path Below /api/v1/.
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function request(method, path, body) {
  if (snapshot) throw new ApiError(404, "This file holds only one run and its races.");
  /** @type {Record<string, string>} */
  const headers = method === "GET" ? {} : { "Content-Type": "application/json", "Racebook-Request": "1" };
  let response, text;
  try {
    response = await fetch(`api/v1/${path}`, { method, headers, body: body && JSON.stringify(body) });
    text = await response.text();
  } catch {
    throw new NoAnswer(0, "The server did not answer.");
  }
  let answer;
  try {
    answer = JSON.parse(text || "null");
  } catch {
    throw foreignAnswer(response.status);
  }
  if (response.ok) return answer;
  if (!answer?.error?.message) throw foreignAnswer(response.status);
  if (![401, 403].includes(response.status) || path === "session") {
    throw new ApiError(response.status, answer.error.message);
  }
  await beforeRefusal();
  // The server's own words for 401 are meant for programs.
  throw new Refusal(response.status, response.status === 401 ? "You are not signed in." : answer.error.message);
}

/**
 * The documents that the current view was drawn from, by their path without its query.
 * @type {Map<string, {path: string, text: Promise<string | null>}>}
 */
let sources = new Map();

/**
 * An answer as text that can be compared, or null if there was none.
 * @param {Promise<unknown>} answer
 */
function comparable(answer) {
  return answer.then(JSON.stringify, (error) => (error instanceof NoAnswer ? null : String(error)));
}

export function beginView() {
  sources = new Map();
}

/**
 * Reads a document that the current view shows.
 * @param {string} path Below /api/v1/.
 */
export function getForView(path) {
  const answer = request("GET", path);
  sources.set(path.replace(/\?.*/, ""), { path, text: comparable(answer) });
  return answer;
}

/** Whether the server now gives other documents than the current view was drawn from. */
export async function viewHasChanged() {
  const asked = sources;
  const changes = [...asked.values()].map(async ({ path, text }) => {
    const now = await comparable(request("GET", path));
    return now !== null && now !== (await text);
  });
  return (await Promise.all(changes)).includes(true) && asked === sources;
}

/**
 * @param {string} project
 * @param {string[]} segments
 */
export function projectPath(project, ...segments) {
  return ["projects", project, ...segments].map(encodeURIComponent).join("/");
}

/**
 * @param {string} project
 * @param {string[]} segments The path below the project.
 * @param {import("./route.js").Query} query
 * @returns {Promise<any>}
 */
export async function getDocument(project, segments, query = {}) {
  return snapshot?.documents[segments.join("/")] ?? getForView(projectPath(project, ...segments) + queryText(query));
}

/**
 * Whether a link to this race or run leads anywhere.
 * @param {"races" | "runs"} list
 * @param {string} id
 */
export function canOpen(list, id) {
  return !snapshot || `${list}/${id}` in snapshot.documents;
}
