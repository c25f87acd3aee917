import { svg } from "../lib/dom.js";

const PATHS = {
  pass: "M3.5 8.5l3 3 6-7",
  fail: "M4 4l8 8M12 4l-8 8",
  inconclusive: "M8 3v6M8 12.5v.1",
  copy: "M5.5 5.5h8v8h-8zM10.5 3V2.5h-8v8H3",
  download: "M8 2v8M4.5 7L8 10.5 11.5 7M3 13.5h10",
  out: "M6 3.5h6.5V10M12.5 3.5l-9 9",
  search: "M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9zM10.5 10.5l3 3",
  theme: "M8 2a6 6 0 100 12A6 6 0 008 2zv12M10 2.7v10.6M12 4v8",
  branch: "M4.5 2v12M11.5 3v2c0 4-7 2-7 6",
  keys: "M1.5 4h13v8h-13zM5 9.5h6M4.5 6.7h.1M8 6.7h.1M11.5 6.7h.1",
};

/** @param {keyof typeof PATHS} name */
export function icon(name) {
  return svg("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
}

export function logo() {
  return svg(
    "svg",
    { class: "logo", viewBox: "0 0 16 16", "aria-hidden": "true" },
    svg("rect", { width: 16, height: 16, rx: 4 }),
    svg("path", { d: "M3 5c5 0 5 6 10 6" }),
    svg("path", { d: "M3 11c5 0 5-6 10-6" }),
  );
}
