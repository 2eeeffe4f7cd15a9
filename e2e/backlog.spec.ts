import { buttonOf, cardOf, columnOf } from "./support/board.ts";
import { desktop, expect, expectAccessible, phone, screenshot, test } from "./support/test.ts";

const ticket = {
  description: "Build a change",
  args: { task: { type: "string", required: true } },
  steps: { review: { ask: "Merge it?" } },
};

for (const device of [desktop, phone]) {
  test.describe(`at ${device.viewport.width} px`, () => {
    test.use(device);

    test("a pasted list is ordered, edited and started from the Backlog column", async ({ page, serve }) => {
      const server = await serve({ flows: { ticket } });
      const dialog = page.getByRole("dialog");
      const cards = columnOf(page, "Backlog").getByRole("heading", { level: 3 });
      if (device === phone) await page.getByRole("tab", { name: "Backlog" }).click();
      await page.getByRole("button", { name: "Add to the backlog" }).click();
      await dialog
        .getByLabel("Tickets", { exact: true })
        .fill("- Store wish lists\n- Show a wish list on the account page\n  With a total.\n- Share one");
      await screenshot(page, "backlog-add");
      await dialog.getByRole("button", { name: "Add 3 tickets" }).click();
      await expect(cards).toHaveText([/^Store/, /^Show/, /^Share/]);

      await buttonOf(page, 3, "Move up").click();
      await expect(cards).toHaveText([/^Store/, /^Share/, /^Show/]);
      if (device === desktop) {
        await cardOf(page, 1).focus();
        await page.keyboard.press("Shift+J");
        await expect(cards).toHaveText([/^Share/, /^Store/, /^Show/]);
        await expect(cardOf(page, 1)).toBeFocused();
        const top = { x: 20, y: 10 };
        await cardOf(page, 2).dragTo(cardOf(page, 3), { sourcePosition: top, targetPosition: top, steps: 4 });
        await expect(cards).toHaveText([/^Show/, /^Share/, /^Store/]);
      }

      await buttonOf(page, 2, "Edit").click();
      await dialog.getByLabel("After").selectOption("#1 Store wish lists");
      await screenshot(page, "backlog-edit");
      await dialog.getByRole("button", { name: "Save" }).click();
      await expect(cardOf(page, 2)).toContainText("After #1 Store wish lists");
      await buttonOf(page, 1, "Edit").click();
      await dialog.getByLabel("After").selectOption("2");
      await dialog.getByRole("button", { name: "Save" }).click();
      await expect(dialog.getByRole("alert")).toContainText("#1 after #2 after #1");
      await dialog.getByRole("button", { name: "Cancel" }).click();

      await page.getByRole("button", { name: "Start all" }).click();
      await dialog
        .getByLabel("Time")
        .fill(`${String((new Date().getHours() + 12) % 24).padStart(2, "0")}:00`);
      await dialog.getByRole("button", { name: /^Start at/ }).click();
      await expect(cardOf(page, 3)).toContainText("Starts ");
      await buttonOf(page, 3, "Hold").click();
      await buttonOf(page, 2, "Start").click();
      await expect(cardOf(page, 2)).toContainText("Blocked");
      await expect(cardOf(page, 3)).toContainText("Held");
      await server.api("/flow-runs", { flow: "ticket", args: { task: "Let a coupon apply to sale items" } });
      await screenshot(page, "backlog");
      await expectAccessible(page);

      await page.getByRole("button", { name: "Start all" }).click();
      await dialog.getByRole("button", { name: "Start now" }).click();
      await expect(cards).toHaveText([/^Show/]);
      await server.until(1, { status: "waiting" });
    });
  });
}

test("Ctrl Enter adds no tickets while an argument is wrong", async ({ page, serve }) => {
  const args = { ...ticket.args, labels: { type: "json" } };
  const server = await serve({ flows: { ticket: { ...ticket, args } } });
  const dialog = page.getByRole("dialog");
  const tickets = dialog.getByLabel("Tickets", { exact: true });
  await page.getByRole("button", { name: "Add to the backlog" }).click();
  await tickets.fill("Store wish lists");
  await dialog.getByLabel("labels").fill("[ui");
  await tickets.press("ControlOrMeta+Enter");
  await expect(dialog.getByRole("alert")).toContainText("must be JSON");

  await dialog.getByLabel("labels").fill('["ui"]');
  await tickets.press("ControlOrMeta+Enter");
  await expect(dialog).toHaveCount(0);
  expect((await server.api("/flow-runs")).items).toMatchObject([{ args: { labels: ["ui"] } }]);
});
