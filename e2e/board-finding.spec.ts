import { buttonOf, cardOf, columnOf, expectCards, gates, openCard, press } from "./support/board.ts";
import { expect, expectAccessible, phone, screenshot, test } from "./support/test.ts";

test("filters and search live in the address", async ({ page, serve, addMember }) => {
  const broken = { description: "Fail", steps: { build: { run: "exit 1" } } };
  const server = await serve({ flows: { ...gates, broken } });
  const [docs, failed] = [await server.start("gate", { what: "the Docs" }), await server.start("broken")];
  const choice = await server.start("choice");
  const shown = (...ids: number[]) => expectCards(page, "Needs you", ids);

  await page.getByLabel("Cause").selectOption("Failed");
  await shown(failed);
  await page.reload();
  await shown(failed);
  await expect(page).toHaveTitle("(3) Needs You");
  await page.getByLabel("Flow", { exact: true }).selectOption("choice");
  await expect(page).toHaveURL(/\?cause=failed&flow=choice$/);
  await page.getByRole("button", { name: "Show every card" }).click();
  await page.getByRole("searchbox").fill("docs");
  await shown(docs);
  await expect(page).toHaveURL(/\?q=docs$/);

  await page.goto(`${server.url}/?mine=1&cause=nonsense&project=x`);
  const ada = await addMember(server, "Ada");
  await press(ada, failed, "Claim");
  await shown(docs, choice);
});

test("the board is worked from the keyboard", async ({ page, serve }) => {
  const server = await serve({ flows: gates });
  const [typed, picked, opened] = [
    await server.start("gate"),
    await server.start("choice"),
    await server.start("twice"),
  ];
  await expect(buttonOf(page, opened, "Answer")).toBeVisible();
  await openCard(page, typed);

  await page.keyboard.press("?");
  await expect(page.getByRole("dialog", { name: "Keys" })).toContainText("Take the proposal");
  await screenshot(page, "keys");
  await expectAccessible(page);
  await page.keyboard.press("Escape");

  await page.keyboard.type("j2");
  await page.keyboard.press("Control+Enter");
  await server.until(picked, { steps: { review: { result: "rework" } } });
  await expect(cardOf(page, opened)).toBeFocused();
  await page.keyboard.type("ka");
  await page.keyboard.type("just ask");
  await page.keyboard.press("Control+Enter");
  await server.until(typed, { steps: { review: { result: "just ask" } } });

  await expect(cardOf(page, opened)).toBeFocused();
  await page.keyboard.press("/");
  await expect(page.getByRole("searchbox")).toBeFocused();
  await page.keyboard.press("Escape");
  await page.keyboard.press("j");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(`${server.url}/flow-runs/${opened}`);
  await expect(page.getByRole("tab", { name: "History" })).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(cardOf(page, opened)).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(page.getByRole("tab", { name: "History" })).toBeVisible();
  await page.keyboard.press("s");
  await expect(page.getByRole("dialog")).toBeVisible();
  await page.keyboard.press("Control+Enter");
  await server.until(opened, { status: "stopped" });
});

test("a long column loads a page at a time, and the way back from a card leads to its place", async ({
  page,
  serve,
}) => {
  const server = await serve({ flows: gates, signIn: false });
  const ids: number[] = [];
  while (ids.length < 40) ids.push(await server.start("gate", { what: `part ${ids.length}` }));

  await page.goto(server.loginLink());
  await expect(page).toHaveTitle("(40) Needs You");
  const cards = columnOf(page, "Needs you").getByRole("article");
  await expect(cards).toHaveCount(15);

  for (const count of [30, 40]) {
    await cards.last().scrollIntoViewIfNeeded();
    await expect(cards).toHaveCount(count);
  }
  await expectCards(page, "Needs you", ids);

  await page.getByLabel("Flow", { exact: true }).selectOption("gate");
  await expect(cards).toHaveCount(15);
  await expect(cardOf(page, ids[0]).getByRole("heading").first()).toBeInViewport();
  const card = await openCard(page, ids[13]);
  await card.getByRole("link").click();
  await page.getByRole("tab", { name: "History" }).waitFor();
  await page.goBack();
  await expect(card).toBeInViewport();
  await expect(card).toBeFocused();

  await page.setViewportSize(phone.viewport);
  await card.getByRole("link").click();
  await page.getByRole("tab", { name: "History" }).waitFor();
  await page.getByRole("link", { name: "Board" }).click();
  await expect(page).toHaveURL(/\?flow=gate$/);
  await expect(card).toBeInViewport();
});
