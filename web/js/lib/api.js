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
    throw new ApiError(0, "The server did not answer.");
  }
  let answer;
  try {
    answer = JSON.parse(text || "null");
  } catch {
    throw new ApiError(response.status, `The answer (HTTP ${response.status}) is not racebook's. Check the proxy.`);
  }
  if (!response.ok) throw new ApiError(response.status, answer?.error?.message ?? `HTTP ${response.status}`);
  return answer;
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
  return (
    snapshot?.documents[segments.join("/")] ?? request("GET", projectPath(project, ...segments) + queryText(query))
  );
}

/**
 * Whether a link to this race or run leads anywhere.
 * @param {"races" | "runs"} list
 * @param {string} id
 */
export function canOpen(list, id) {
  return !snapshot || `${list}/${id}` in snapshot.documents;
}
