import { join } from "node:path";
import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";

async function inBothSchemes(page: Page, look: (scheme: string) => Promise<unknown>) {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await look(colorScheme);
  }
}

/** Links within a text are exempt, as in WCAG. A checkbox's target is its label. */
function smallTouchTargets() {
  if (!matchMedia("(pointer: coarse), (width < 48rem)").matches) return [];
  const scope = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document;
  return [...scope.querySelectorAll("a[href], button, input, select, textarea, summary, [role=option]")]
    .filter((control) => control.checkVisibility({ visibilityProperty: true }))
    .filter((control) => getComputedStyle(control).display !== "inline")
    .flatMap((control) => {
      const { width, height } = (control.closest("label") ?? control).getBoundingClientRect();
      return Math.min(width, height) < 43.5 ? `${width}×${height} ${control.outerHTML.slice(0, 300)}` : [];
    });
}

export function sidewaysScrollers() {
  return [...document.querySelectorAll("html, main, dialog[open]")]
    .filter((element) => element.scrollWidth > element.clientWidth + 1)
    .map((element) => `${element.tagName} is ${element.scrollWidth} px wide`);
}

/** axe in light and dark, no sideways scrolling, and on a phone no target under 44 px. */
export async function expectAccessible(page: Page) {
  await inBothSchemes(page, async (scheme) => {
    const axe = new AxeBuilder({ page }).setLegacyMode();
    // Only colours differ between the two.
    const { violations } = await (scheme === "dark" ? axe.withRules("color-contrast") : axe).analyze();
    const found = violations.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
    );
    expect(found, `axe, ${scheme}`).toEqual([]);
  });
  expect(await page.evaluate(smallTouchTargets), "touch targets").toEqual([]);
  expect(await page.evaluate(sidewaysScrollers), "sideways scrolling").toEqual([]);
}

/** Saves NAME-WIDTH-SCHEME.png in the folder that SCREENSHOTS names, if it is set. */
export async function screenshot(page: Page, name: string) {
  const folder = process.env.SCREENSHOTS;
  if (!folder) return;
  await inBothSchemes(page, (scheme) =>
    page.screenshot({ path: join(folder, `${name}-${page.viewportSize()?.width}-${scheme}.png`) }),
  );
}
