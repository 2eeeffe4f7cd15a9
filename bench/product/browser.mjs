import { chromium } from "@playwright/test";
import { findChromium } from "../../scripts/find-chromium.ts";

export const CARD = '[data-lane="needs_you"] article';

export const launch = () =>
  chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] });

/** A signed-in desktop window with an empty cache. */
export async function newWindow(browser, { url, cookies: [cookie] }) {
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 } });
  const [name, value] = cookie.split("=");
  await context.addCookies([{ name, value, url }]);
  return context;
}
