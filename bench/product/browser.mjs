import { chromium } from "@playwright/test";
import { findChromium } from "../../scripts/find-chromium.ts";

export const CARD = '[data-lane="needs_you"] article';

export const launch = () =>
  chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] });

export const desktop = (browser) => browser.newContext({ viewport: { width: 1440, height: 900 } });

/** A signed-in desktop window with an empty cache. */
export async function newWindow(browser, { url, cookies: [cookie] }) {
  const context = await desktop(browser);
  const [name, value] = cookie.split("=");
  await context.addCookies([{ name, value, url }]);
  return context;
}

/** Opens an address in a new tab, and returns the ms on the page's clock until `selector` is drawn. */
export async function untilDrawn(context, address, selector) {
  await using page = await context.newPage();
  await page.addInitScript((selector) => {
    const observer = new MutationObserver(() => {
      if (!document.querySelector(selector)) return;
      observer.disconnect();
      // The timer fires after the frame's layout, which a large page pays for.
      requestAnimationFrame(() => setTimeout(() => Object.assign(window, { drawn: performance.now() })));
    });
    observer.observe(document, { childList: true, subtree: true });
  }, selector);
  await page.goto(address, { waitUntil: "commit" });
  return await (await page.waitForFunction(() => window.drawn, null, { polling: 50 })).jsonValue();
}
