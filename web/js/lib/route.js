// Addresses of the views. They live after the "#", so a proxy's prefix and a file on disk need no set-up.

/**
 * @typedef {Record<string, string | number | null | undefined>} Query
 * @typedef {{project: string, id: string, query: URLSearchParams}} Route
 * @typedef {{title: string, content: import("./dom.js").Child}} View
 */

/**
 * "?a=1", or nothing if no value is set.
 * @param {Query} query
 */
export function queryText(query) {
  const text = new URLSearchParams(
    Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : [])),
  ).toString();
  return text && `?${text}`;
}

/**
 * @param {string} project
 * @param {"races" | "runs"} list
 * @param {Query} query
 */
export function listAddress(project, list, query = {}) {
  return `#/projects/${encodeURIComponent(project)}/${list}${queryText(query)}`;
}

/**
 * @param {string} project
 * @param {"races" | "runs"} list
 * @param {string} id
 * @param {Query} query
 */
export function itemAddress(project, list, id, query = {}) {
  return `${listAddress(project, list)}/${encodeURIComponent(id)}${queryText(query)}`;
}

/** @param {string} project */
export function settingsAddress(project) {
  return `#/projects/${encodeURIComponent(project)}/settings`;
}

/**
 * `page` names the view: "projects", "races", "races/id", "runs", "runs/id", "settings", "sign-in", or none.
 * @returns {Route & {page: string}}
 */
export function currentRoute() {
  const [path = "", ...rest] = location.hash.slice(1).split("?");
  const route = { page: "", project: "", id: "", query: new URLSearchParams(rest.join("?")) };
  let segments;
  try {
    segments = path.split("/").filter(Boolean).map(decodeURIComponent);
  } catch {
    return route;
  }
  const [first = "projects", project = "", list = "races", id = ""] = segments;
  if (!project) return { ...route, page: ["projects", "sign-in"].includes(first) ? first : "" };
  if (first !== "projects" || segments.length > 4 || !["races", "runs", "settings"].includes(list)) return route;
  return { ...route, page: id ? `${list}/id` : list, project, id };
}

/** Leads to the form, and from there back to the current view. */
export function signInAddress() {
  return `#/sign-in${queryText({ next: location.hash.slice(1) })}`;
}

/** Draws the current view again from fresh documents. */
export function refresh() {
  dispatchEvent(new Event("refresh"));
}
