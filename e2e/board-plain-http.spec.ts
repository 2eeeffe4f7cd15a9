import config from "../playwright.config.ts";
import { buttonOf, cardOf, gates, press } from "./support/board.ts";
import { expect, test } from "./support/test.ts";

const launchOptions = config.use?.launchOptions;
const args = [
  ...(launchOptions?.args ?? []),
  "--host-resolver-rules=MAP board.test 127.0.0.1",
  "--no-proxy-server",
];
test.use({ launchOptions: { ...launchOptions, args } });

test("the board works over plain HTTP, under a name that is not localhost, on under 200 KB of JavaScript", async ({
  page,
  serve,
}) => {
  const server = await serve({ flows: gates, settings: { public_url: "http://board.test" }, signIn: false });
  const link = new URL(server.loginLink());
  link.host = `board.test:${new URL(server.url).port}`;
  const id = await server.start("gate");
  await page.addInitScript(() =>
    new MutationObserver((_, observer) => {
      if (!document.querySelector("article")) return;
      performance.mark("first card");
      observer.disconnect();
    }).observe(document, { childList: true, subtree: true }),
  );
  await page.goto(link.href);
  await expect(buttonOf(page, id, "Answer")).toBeVisible();
  expect(await page.evaluate(() => isSecureContext)).toBe(false);
  // Here a browser asks for gzip, which is larger than Brotli.
  const scripts = await page.evaluate(() =>
    (performance.getEntriesByType("resource") as PerformanceResourceTiming[])
      .filter(({ name }) => name.endsWith(".js"))
      .filter(({ responseEnd }) => responseEnd < performance.getEntriesByName("first card")[0].startTime)
      .map(({ encodedBodySize }) => encodedBodySize),
  );
  const bytes = scripts.reduce((sum, size) => sum + size);
  test.info().annotations.push({ type: "JavaScript", description: `${bytes} bytes` });
  expect(bytes).toBeLessThan(200_000);

  await page.getByRole("button", { name: "Start a flow" }).click();
  await page.getByRole("dialog").getByLabel("Flow", { exact: true }).selectOption("choice");
  await page.getByRole("button", { name: "Start", exact: true }).click();
  await expect(page).toHaveTitle("(2) Needs You");
  await press(page, id, "Answer");
  await cardOf(page, id).getByLabel("Your answer").fill("Yes");
  await buttonOf(page, id, "Send answer").click();
  await server.until(id, { status: "done" });
});
