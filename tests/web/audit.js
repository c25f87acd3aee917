import assert from "node:assert/strict";
import axe from "axe-core";

/** Fails for a serious or critical finding of axe-core, in the light or the dark theme. */
export async function assertAccessible(page) {
  if (await page.evaluate(() => !window.axe)) await page.evaluate(axe.source);
  // Only colours differ between the themes.
  for (const [colorScheme, runOnly] of [
    ["dark", ["color-contrast", "link-in-text-block"]],
    ["light", undefined],
  ]) {
    await page.emulateMedia({ colorScheme });
    const options = { runOnly, preload: false, resultTypes: ["violations"] };
    const violations = await page.evaluate(async (given) => (await window.axe.run(given)).violations, options);
    const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
    const findings = serious.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.html}: ${node.failureSummary}`),
    );
    assert.deepEqual(findings, [], `${page.url()} (${colorScheme})\n${findings.join("\n")}`);
  }
}
