// Links. One whose target comes from a document is plain text unless that target is safe and leads somewhere.
import { canOpen } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { shortCommit } from "../lib/format.js";
import { itemAddress } from "../lib/route.js";
/** @import { Attributes, Child } from "../lib/dom.js" */

/**
 * @param {string | null | undefined} url
 * @returns {url is string}
 */
export function isWebAddress(url) {
  return /^https?:\/\//i.test(url ?? "");
}

/**
 * @param {string | null | undefined} url
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function outLink(url, attributes, ...children) {
  if (!isWebAddress(url)) return h("span", attributes, ...children);
  return h("a", { ...attributes, href: url, rel: "noreferrer" }, ...children);
}

/**
 * @param {{project: string, list: "races" | "runs", id: string, query?: import("../lib/route.js").Query}} target
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function itemLink({ project, list, id, query }, attributes, ...children) {
  if (!canOpen(list, id)) return h("span", attributes, ...children);
  return h("a", { ...attributes, href: itemAddress(project, list, id, query) }, ...children);
}

/**
 * @param {string} href An address of the view itself.
 * @param {string} text
 */
export function buttonLink(href, text) {
  return h("a", { class: "button", href }, text);
}

/** @param {{commit: string | null, commit_url?: string | null}} holder */
export function commitLink({ commit, commit_url: url }) {
  return commit ? outLink(url, { class: "mono", title: commit }, shortCommit(commit)) : null;
}
