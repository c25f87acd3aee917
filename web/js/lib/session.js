// Who is looking. The token itself stays in a cookie that scripts cannot read.
import { request, snapshot } from "./api.js";

/** @type {import("./documents.js").Session | null} */
export let session = null;

export async function loadSession() {
  if (!snapshot) session = await request("GET", "session");
}

/** @param {string} token */
export async function signIn(token) {
  await request("POST", "session", { token });
  await loadSession();
}

export async function signOut() {
  await request("DELETE", "session");
  await loadSession();
}

/**
 * Decides only which buttons show; the server checks each request.
 * @param {string} project
 */
export function canTriage(project) {
  if (!session) return false;
  if (!session.required) return true;
  return (
    (session.project ?? project) === project && session.scopes.some((scope) => ["triage", "admin"].includes(scope))
  );
}
