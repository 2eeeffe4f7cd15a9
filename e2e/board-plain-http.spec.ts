import config from "../playwright.config.ts";
import { buttonOf, cardOf, gates } from "./support/board.ts";
import { expect, test } from "./support/test.ts";

const launchOptions = config.use?.launchOptions;
const args = [
  ...(launchOptions?.args ?? []),
  "--host-resolver-rules=MAP board.test 127.0.0.1",
  "--no-proxy-server",
];
test.use({ launchOptions: { ...launchOptions, args } });

test("the board works over plain HTTP, under a name that is not localhost", async ({ page, serve }) => {
  const server = await serve({ flows: gates, settings: { public_url: "http://board.test" }, signIn: false });
  const link = new URL(server.loginLink());
  link.host = `board.test:${new URL(server.url).port}`;
  await page.goto(link.href);
  expect(await page.evaluate(() => isSecureContext)).toBe(false);

  await page.getByRole("button", { name: "Start a flow" }).click();
  await page.getByRole("dialog").getByLabel("Flow", { exact: true }).selectOption("choice");
  await page.getByRole("button", { name: "Start", exact: true }).click();
  await expect(page).toHaveTitle("(1) Needs You");
  const id = await server.start("gate");
  await buttonOf(page, id, "Answer").click();
  await cardOf(page, id).getByLabel("Your answer").fill("Yes");
  await buttonOf(page, id, "Send answer").click();
  await server.until(id, { status: "done" });
});
