// Logs in ThreadSanitizer's format whose functions, files and lines a test chooses. A frame is "SYMBOL FILE:LINE".
const RULE = "=".repeat(18);
const stack = (frame) => `    #0 ${frame} (app+0x10)\n\n`;

export const FATAL = "FATAL: ThreadSanitizer: unexpected memory mapping 0x5c1a2b000000-0x5c1a2b001000\n";

const report = (kind, body) =>
  `${RULE}\nWARNING: ThreadSanitizer: ${kind} (pid=7)\n${body}SUMMARY: ThreadSanitizer: ${kind}\n${RULE}\n`;

export const race = (write, other = write, kind = "data race") =>
  report(
    kind,
    `  Write of size 8 at 0x1000 by thread T1:\n${stack(write)}` +
      `  Previous write of size 8 at 0x1000 by main thread:\n${stack(other)}`,
  );

/** As many races, each in a file and a function of its own. */
export const numbered = (count) => Array.from({ length: count }, (_, n) => race(`work${n} src/part${n}.c:3`)).join("");

/** Two threads that take the mutexes with these ids in opposite orders. */
export const deadlock = (a, b) =>
  report(
    "lock-order-inversion (potential deadlock)",
    `  Cycle in lock order graph: ${a} (0x10) => ${b} (0x20) => ${a}\n\n` +
      `  Mutex ${b} acquired here while holding mutex ${a} in thread T1:\n${stack("pay bank.c:4")}` +
      `  Mutex ${a} acquired here while holding mutex ${b} in thread T2:\n${stack("audit bank.c:9")}`,
  );
