import { actByApi, buttonOf, cardOf, eventsOf, gates, openCard, press, proposes } from "./support/board.ts";
import { expect, screenshot, test } from "./support/test.ts";

test("typing never settles a card, and a key after an answer is not dropped", async ({ page, serve }) => {
  const server = await serve({
    flows: gates,
    script: [proposes({ action: "answer", answer: "ship", proposal: "It is fine." })],
  });
  const [first, second, id] = [
    await server.start("gate"),
    await server.start("gate"),
    await server.start("choice"),
  ];
  await actByApi(server, id, "propose");
  await server.until(id, { needs_you: { proposing: false, proposal: { answer: "ship" } } });
  const take = buttonOf(page, id, "Take: ship");
  await expect(take).toBeVisible();
  await openCard(page, first);

  await page.keyboard.type("ayes");
  await page.keyboard.press("Control+Enter");
  await expect(cardOf(page, second)).toBeFocused();
  await page.keyboard.type("aboth");
  await page.keyboard.press("Control+Enter");
  await server.until(first, { result: "yes" });
  await server.until(second, { result: "both" });

  await expect(cardOf(page, id)).toBeFocused();
  await expect(page.locator("[data-moved]")).toHaveCount(0);
  for (const text of ["both", "try it", "do it", "12", "1 ", "set", "stop", "sure 1", "p p"]) {
    await page.keyboard.type(text);
    await page.keyboard.press("Control+Enter");
    await page.keyboard.press("Escape");
    await cardOf(page, id).focus();
  }
  await page.keyboard.press("t");
  await expect(take).toHaveAttribute("data-selected");
  await screenshot(page, "key-selected");
  expect(await eventsOf(server, id, "answer")).toEqual([]);
  expect(await eventsOf(server, id, "stop")).toEqual([]);
  await expect(page.locator("[data-moved]")).toHaveCount(0);
  await page.keyboard.press("Control+Enter");
  await server.until(id, { result: "ship" });
});

test("the first press of an option unfolds a long question, and sends nothing", async ({ page, serve }) => {
  const ask = `${"A step.\n\n".repeat(30)}Then drop the table.`;
  const server = await serve({
    flows: { plan: { description: "Plan", steps: { review: { ask, options: ["go"] } } } },
  });
  const id = await server.start("plan");
  await expect(buttonOf(page, id, "Show all")).toBeVisible();
  await press(page, id, "go");
  await expect(buttonOf(page, id, "Show less")).toBeVisible();
  expect(await eventsOf(server, id, "answer")).toEqual([]);
  await press(page, id, "go");
  await server.until(id, { result: "go" });
});

test("keys for a field whose card went before the first character are handed back", async ({
  page,
  serve,
}) => {
  const steps = { review: { ask: "Ship it?" }, fix: { prompt: "Fix it" } };
  const server = await serve({ flows: { gate: { description: "Ask, then fix", steps } }, script: [] });
  for (const [key, field] of [
    ["a", "Your answer"],
    ["w", "Message"],
  ]) {
    const id = await server.start("gate");
    const card = await openCard(page, id);
    await expect(card.getByRole("textbox", { name: "Message" })).toBeVisible();
    await page.keyboard.press(key);
    await expect(card.getByRole("textbox", { name: field })).toBeFocused();
    await actByApi(server, id, "stop");
    await expect(card).toHaveCount(0);
    await page.keyboard.type("take both");
    await expect(page.getByLabel("Your text")).toHaveValue("take both");
    await page.getByRole("button", { name: "Discard" }).click();
    await expect(page.getByRole("dialog")).toBeHidden();
  }
});

test("an answer that was begun just as a teammate settled the open card needs a second look", async ({
  page,
  serve,
}) => {
  const server = await serve({ flows: gates });
  const [first, second] = [await server.start("gate"), await server.start("gate")];
  await expect(cardOf(page, second)).toBeVisible();
  const card = await openCard(page, first);
  await expect(card.getByRole("button", { name: "Answer" })).toBeVisible();
  // Inside the page, so that the key follows the change at once on a slow machine too.
  await card.evaluate((element) => {
    const observer = new MutationObserver(() => {
      if (element.isConnected) return;
      observer.disconnect();
      setTimeout(() =>
        document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key: "a", bubbles: true })),
      );
    });
    observer.observe(document.body, { childList: true, subtree: true });
  });
  await actByApi(server, first, "stop");
  await expect(cardOf(page, second).getByRole("textbox", { name: "Your answer" })).toBeFocused();
  await page.keyboard.type("yes");
  await page.keyboard.press("Control+Enter");
  await expect(page.getByText("Not sent yet")).toBeVisible();
  expect(await eventsOf(server, second, "answer")).toEqual([]);
  await page.keyboard.press("Control+Enter");
  await server.until(second, { result: "yes" });
});
