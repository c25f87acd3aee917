// Who is looking. The browser holds no token, only a cookie that scripts cannot read.
import { getForView, onRefusal, request, snapshot } from "./api.js";
/** @import { Session, SessionToken } from "./documents.js" */

/** @type {Session | null} */
export let session = null;

/**
 * The tokens that this page has lost without signing out, and has not made up for.
 * @type {SessionToken[]}
 */
export let endedTokens = [];

export const heldTokens = () => session?.tokens ?? [];

/**
 * @param {SessionToken} token
 * @param {string} project
 */
const covers = (token, project) => token.all_projects || token.projects.includes(project);

/**
 * Tells whether it differs from the last. The event "session" tells that too.
 * @param {Session} next
 * @param {{isChosen?: boolean}} options The person has brought the change about, and needs no word of it.
 */
function adopt(next, { isChosen = false } = {}) {
  const hasChanged = JSON.stringify(next) !== JSON.stringify(session);
  const before = [...endedTokens, ...heldTokens()];
  session = next;
  endedTokens = isChosen ? [] : before.filter((token) => !heldTokens().some(({ id }) => id === token.id));
  if (hasChanged || isChosen) dispatchEvent(new Event("session"));
  return hasChanged;
}

// An answer that was on its way during a sign-in or a sign-out is out of date.
let choices = 0;

/** @param {Promise<Session>} answer */
async function adoptUnlessOverruled(answer) {
  const choicesBefore = choices;
  const next = await answer;
  return choices === choicesBefore && adopt(next);
}

/** @param {Promise<Session>} answer */
async function adoptChoice(answer) {
  const next = await answer;
  choices++;
  adopt(next, { isChosen: true });
}

/** Reads it as a part of the current view, and tells whether it has changed. */
export const loadSession = async () => !snapshot && adoptUnlessOverruled(getForView("session"));

/** @param {string} token */
export const signIn = (token) => adoptChoice(request("POST", "session", { token }));

export const signOut = () => adoptChoice(request("DELETE", "session"));

/** For after a change that may have taken one of the person's own tokens away. */
export const renewSession = () => adoptChoice(request("GET", "session"));

export function dismissEndedTokens() {
  if (session) adopt(session, { isChosen: true });
}

// The refusal itself is what the caller hears of, also if this fails.
onRefusal(() => adoptUnlessOverruled(request("GET", "session")).catch(() => {}));

/**
 * Decides only which buttons show; the server checks each request.
 * @param {string} scope
 * @param {string} project
 */
function hasScope(scope, project) {
  if (!session) return false;
  return !session.required || heldTokens().some((token) => covers(token, project) && token.scopes.includes(scope));
}

/** @param {string} project */
export const canTriage = (project) => hasScope("triage", project);

/** @param {string} project */
export const canAdminister = (project) => hasScope("admin", project);
