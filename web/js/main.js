// Draws the view that the address names, and again whenever the address or the data changes.
import { ApiError, beginView, Refusal, snapshot } from "./lib/api.js";
import { fill, h } from "./lib/dom.js";
import { currentRoute } from "./lib/route.js";
import { loadSession, session } from "./lib/session.js";
import { projectsPage } from "./pages/projects.js";
import { racePage } from "./pages/race.js";
import { racesPage } from "./pages/races.js";
import { runPage } from "./pages/run.js";
import { runsPage } from "./pages/runs.js";
import { settingsPage } from "./pages/settings.js";
import { signInPage } from "./pages/sign_in.js";
import { endedNotice } from "./parts/account.js";
import { failureView } from "./parts/failure.js";
import { onKey } from "./parts/keys.js";
import { restoreTheme } from "./parts/theme.js";
import { toasts } from "./parts/toast.js";
import { topBar } from "./parts/top_bar.js";
import { keepPlace, watchForUpdates } from "./parts/updates.js";
/** @import { Route, View } from "./lib/route.js" */

/** @type {Record<string, (route: Route) => View | Promise<View>>} */
const PAGES = {
  projects: projectsPage,
  races: racesPage,
  "races/id": racePage,
  runs: runsPage,
  "runs/id": runPage,
  settings: settingsPage,
  "sign-in": signInPage,
};
const PATIENCE_MS = 300;

const header = h("header", { class: "top-bar" });
const main = h("main", { tabindex: -1 });
const ended = h("div", { class: "session-ended", role: "status" });
let latestDraw = 0;

/** @param {ReturnType<typeof currentRoute>} route */
async function loadView(route) {
  beginView();
  try {
    const page = PAGES[route.page];
    const sessionChange = session ? loadSession() : await loadSession().then(() => false);
    const view = page ? page(route) : Promise.reject(new ApiError(404, "There is no page at this address."));
    const [hasNewSession, drawn] = await Promise.all([sessionChange, view]);
    // The view's buttons may have been chosen for the session before.
    return hasNewSession && page ? await page(route) : drawn;
  } catch (error) {
    return error instanceof Refusal && error.status === 401 ? signInPage(route) : failureView(error, "h1");
  }
}

function showSession() {
  fill(header, topBar(currentRoute()));
  fill(ended, endedNotice(!main.querySelector(".sign-in")));
}

/**
 * @param {ReturnType<typeof currentRoute>} route
 * @param {View} view
 */
function show(route, view) {
  document.title = [view.title, route.project, "racebook"].filter(Boolean).join(" · ");
  fill(main, ended, view.content);
  showSession();
  main.ariaBusy = null;
}

/** @param {number} scroll Where the view should stand once it is drawn. */
async function draw(scroll) {
  const thisDraw = ++latestDraw;
  const route = currentRoute();
  main.ariaBusy = "true";
  const timer = setTimeout(() => {
    if (thisDraw === latestDraw) fill(main, h("p", { class: "loading", role: "status" }, "Loading…"));
  }, PATIENCE_MS);
  const view = await loadView(route);
  clearTimeout(timer);
  if (thisDraw !== latestDraw) return;
  show(route, view);
  const wantsFocus = main.querySelector("[data-focus]");
  (wantsFocus instanceof HTMLElement ? wantsFocus : main).focus({ preventScroll: true });
  scrollTo(0, scroll);
  dispatchEvent(new Event("drawn"));
}

/**
 * Draws the view again while the person stays where they are in it.
 * @param {() => boolean} isStillWanted
 */
async function redraw(isStillWanted) {
  const drawBefore = latestDraw;
  const route = currentRoute();
  const view = await loadView(route);
  if (drawBefore !== latestDraw || !isStillWanted()) return;
  const [scroll, restorePlace] = [scrollY, keepPlace()];
  show(route, view);
  restorePlace();
  scrollTo(0, scroll);
  dispatchEvent(new Event("drawn"));
}

function navigate() {
  document.querySelector("dialog")?.close();
  draw(history.state?.scroll ?? 0);
}

// Views arrive later than the browser would restore their position, so each entry of the history keeps its own.
function rememberScroll() {
  history.replaceState({ scroll: scrollY }, "");
}

restoreTheme();
if (snapshot && !location.hash) history.replaceState(null, "", `#${snapshot.start}`);
history.scrollRestoration = "manual";
fill(header, topBar(currentRoute()));
fill(document.body, header, main, toasts);
addEventListener("session", showSession);
addEventListener("hashchange", navigate);
addEventListener("refresh", () => draw(scrollY));
addEventListener("click", (event) => event.target instanceof Element && event.target.closest("a") && rememberScroll());
addEventListener("beforeunload", rememberScroll);
addEventListener("keydown", onKey);
watchForUpdates(redraw);
navigate();
