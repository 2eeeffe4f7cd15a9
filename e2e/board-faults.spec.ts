import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { actByApi, buttonOf, cardOf, columnOf, eventsOf, gates, openCard, press } from "./support/board.ts";
import { expect, phone, screenshot, test } from "./support/test.ts";

test("behind a proxy that holds every reply until it ends, the board still follows", async ({
  page,
  serve,
}) => {
  const server = await serve({ flows: gates });
  const proxy = createServer((incoming, outgoing) => {
    const { method, headers, url } = incoming;
    const upstream = request(server.url + url, { method, headers }, (reply) =>
      buffer(reply).then(
        (body) => outgoing.writeHead(reply.statusCode ?? 502, reply.headers).end(body),
        () => outgoing.destroy(),
      ),
    );
    upstream.on("error", () => outgoing.destroy());
    outgoing.on("close", () => upstream.destroy());
    incoming.pipe(upstream);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  try {
    await page.goto(`http://127.0.0.1:${(proxy.address() as AddressInfo).port}`);
    await expect(page.getByText("Nothing needs you")).toBeVisible();
    const id = await server.start("choice");
    await expect(page).toHaveTitle("(1) Needs You");
    await press(page, id, "ship");
    await expect(columnOf(page, "Ended")).toContainText("Done");
    await expect(page.getByText("Offline")).toBeHidden();
  } finally {
    proxy.close().closeAllConnections();
  }
});

test("when the server dies the board says so, keeps a half-typed answer, and catches up", async ({
  page,
  serve,
}) => {
  const slow = {
    description: "Migrate",
    steps: { migrate: { run: "test -e begun || { touch begun; sleep 600; }" } },
  };
  const server = await serve({ flows: { ...gates, slow } });
  const [id, cutOff] = [await server.start("gate"), await server.start("slow")];
  await press(page, id, "Answer");
  await page.getByLabel("Your answer").fill("Only after");
  await expect.poll(() => existsSync(join(server.projectDir, "begun"))).toBe(true);

  await server.stop("SIGKILL");
  await expect(page.getByText("Offline")).toBeVisible();
  await buttonOf(page, id, "Send answer").click();
  await expect(cardOf(page, id).getByRole("alert")).toContainText("Cannot reach the server");
  await screenshot(page, "offline");

  await server.restart();
  await expect(cardOf(page, cutOff)).toContainText("The server went down");
  await expect(page.getByText("Offline")).toBeHidden();
  await expect(cardOf(page, id).getByRole("alert")).toContainText("which is back now");
  await page.reload();
  await expect(page.getByLabel("Your answer")).toHaveValue("Only after");
  await buttonOf(page, cutOff, "Retry").click();
  await server.until(cutOff, { status: "done" });
  expect(await eventsOf(server, id, "answer")).toEqual([]);
});

test("when the network drops the board says so, and shows what it missed", async ({
  page,
  serve,
  context,
}) => {
  const server = await serve({ flows: gates });
  await expect(page.getByText("Nothing needs you")).toBeVisible();
  await context.setOffline(true);
  await expect(page.getByText("Offline")).toBeVisible();
  const id = await server.start("gate");
  await context.setOffline(false);
  await expect(cardOf(page, id)).toBeVisible();
  await expect(page.getByText("Offline")).toBeHidden();
});

test("a button from an earlier wait settles nothing", async ({ page, serve }) => {
  const server = await serve({ flows: gates });
  const id = await server.start("twice");
  await press(page, id, "Answer");
  await page.getByLabel("Your answer").fill("For the first");
  await page.route("**/api/trpc/waits.answer", async (route) => {
    await actByApi(server, id, "answer", { answer: "From elsewhere" });
    await route.continue();
  });
  await buttonOf(page, id, "Send answer").click();
  await expect(page.getByText(/owner already answered this card/)).toBeVisible();
  await page.getByRole("button", { name: "Show text" }).click();
  await expect(page.getByLabel("Your text")).toHaveValue("For the first");
  await page.getByRole("button", { name: "Discard" }).click();
  await press(page, id, "Answer");
  await expect(cardOf(page, id)).toContainText("Second?");
  await expect(page.getByLabel("Your answer")).toHaveValue("");
  expect(await eventsOf(server, id, "answer")).toMatchObject([{ answer: "From elsewhere" }]);
});

test("a sentence whose card was settled elsewhere is handed back, and its rest presses no buttons", async ({
  page,
  serve,
}) => {
  const server = await serve({ flows: gates });
  const [empty, begun, other] = [
    await server.start("gate"),
    await server.start("twice"),
    await server.start("choice"),
  ];
  await press(page, empty, "Answer");
  await actByApi(server, empty, "answer", { answer: "From elsewhere" });
  await expect(page.getByLabel("Your answer")).toBeHidden();
  await page.keyboard.type("jj1");
  await expect(page.getByLabel("Your text")).toHaveValue("jj1");
  await page.getByRole("button", { name: "Discard" }).click();

  await press(page, begun, "Answer");
  await page.keyboard.type("Use SQLite\n");
  await actByApi(server, begun, "answer", { answer: "From elsewhere" });
  await expect(page.getByLabel("Your text")).toBeFocused();
  await page.keyboard.type("jj1");
  await expect(page.getByLabel("Your text")).toHaveValue("Use SQLite\njj1");
  await screenshot(page, "unsent-text");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await openCard(page, other);
  await page.keyboard.type("2");
  await expect(async () => {
    await page.keyboard.press("Control+Enter");
    await expect(page.locator("[data-selected]")).toHaveCount(0, { timeout: 200 });
  }).toPass();
  await server.until(other, { steps: { review: { result: "rework" } } });
});

test("ten tabs all stay live, also once the one with the stream is closed", async ({
  page,
  serve,
  context,
}) => {
  const server = await serve({ flows: gates });
  const tabs = [page];
  while (tabs.length < 10) {
    const tab = await context.newPage();
    await tab.goto(server.url);
    await expect(tab.getByText("Nothing needs you")).toBeVisible();
    tabs.push(tab);
  }
  const id = await server.start("choice");
  for (const tab of tabs) await expect(cardOf(tab, id)).toBeVisible();
  await tabs.pop()?.close();
  await press(page, id, "ship");
  for (const tab of tabs) await expect(tab).toHaveTitle("Needs You");
});

test("Enter that ends an input method's composition sends nothing", async ({ page, serve, context }) => {
  const server = await serve({ flows: gates });
  const id = await server.start("gate");
  await press(page, id, "Answer");
  const browser = await context.newCDPSession(page);
  await browser.send("Input.imeSetComposition", { text: "にほん", selectionStart: 3, selectionEnd: 3 });
  for (const [key, modifiers] of [
    ["Enter", 0],
    ["Enter", 2],
    ["Escape", 0],
  ] as const)
    await browser.send("Input.dispatchKeyEvent", {
      type: "rawKeyDown",
      key,
      modifiers,
      windowsVirtualKeyCode: 229,
    });
  await browser.send("Input.insertText", { text: "日本" });
  await page.keyboard.press("Control+Enter");
  await server.until(id, { status: "done" });
  expect(await eventsOf(server, id, "answer")).toMatchObject([{ answer: "日本" }]);
});

test.describe("on a phone", () => {
  test.use(phone);

  test("with the keyboard open, the answer and its buttons stay in view", async ({ page, serve }) => {
    const server = await serve({ flows: gates });
    await server.start("choice");
    const id = await server.start("gate");
    await buttonOf(page, id, "Answer").tap();
    await page.setViewportSize({ width: 375, height: 330 });
    await page.keyboard.type("Yes");
    await expect(page.getByLabel("Your answer")).toBeInViewport({ ratio: 1 });
    await expect(page.getByLabel("Your answer")).toHaveCSS("font-size", "16px");
    await expect(buttonOf(page, id, "Send answer")).toBeInViewport({ ratio: 1 });
    await buttonOf(page, id, "Send answer").tap();
    await server.until(id, { status: "done" });
  });
});
