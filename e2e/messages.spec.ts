import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { buttonOf, cardOf, eventsOf } from "./support/board.ts";
import { expect, expectAccessible, phone, screenshot, test } from "./support/test.ts";

const done = { report: { result: "Done." } };
const site = {
  git: true,
  flows: {
    ship: {
      description: "Build a change, and ask before it ships",
      steps: { build: { prompt: "Fix the total" }, review: { ask: "Ship it?", options: ["ship"] } },
    },
  },
  script: [
    { when: "Round it", do: [{ write: "total.js", text: "round(sum)\n" }, done] },
    { when: "I added notes", do: [{ write: "total.js", text: "sum\n" }, done] },
    { do: [{ hang: true }] },
  ],
};

test.describe("on a phone", () => {
  test.use(phone);

  test("steer, pause, resume, withdraw and follow up", async ({ page, serve }) => {
    const server = await serve(site);
    const id = await server.start("ship");
    await expect.poll(() => server.agent.seen("hang")).toHaveLength(1);
    const box = page.getByRole("textbox", { name: "Message", exact: true });
    const send = page.getByRole("button", { name: "Send", exact: true });

    await page.getByRole("tab", { name: "Running" }).tap();
    await buttonOf(page, id, "Message").tap();
    await expect(box).toHaveAccessibleDescription(/Goes to the agent now/);
    await box.fill("Use the helper");
    await expectAccessible(page);
    await screenshot(page, "message-card");
    await page.goto(`${server.url}/flow-runs/${id}`);
    await expect(box).toHaveValue("Use the helper");
    await send.tap();
    await expect(page.getByRole("tabpanel")).toContainText(/owner sent a message.*build got the message/);
    expect(server.agent.prompts().at(-1)).toContain("Use the helper");

    await page.getByRole("button", { name: "Pause" }).tap();
    await server.until(id, { needs_you: { cause: "paused" } });
    await expect.poll(() => eventsOf(server, id, "pause_settled")).toHaveLength(1);
    writeFileSync(join((await server.api(`/flow-runs/${id}/workspace`)).path, "NOTES.md"), "Mine\n");
    await screenshot(page, "paused");
    await page.getByRole("button", { name: "More actions" }).tap();
    await page.getByRole("menuitem", { name: "Resume with a note" }).tap();
    await page.getByRole("textbox", { name: "Note" }).fill("I added notes");
    await page.getByRole("button", { name: "Resume it" }).tap();
    await server.until(id, { needs_you: { cause: "question" } });
    expect(server.agent.prompts().at(-1)).toContain("added: NOTES.md");

    await expect(box).toHaveAccessibleDescription(/does not settle the card/);
    const pending = page.getByRole("list", { name: "Pending messages" }).getByRole("listitem");
    for (const text of ["Never mind", "Keep it short"]) {
      await box.fill(text);
      // Two quick taps on Send would be a double tap, which counts once.
      await box.press("Control+Enter");
      await expect(pending.last()).toContainText(text);
      await expect(box).toHaveValue("");
    }
    await expectAccessible(page);
    await screenshot(page, "message-pending");
    await pending.first().getByRole("button", { name: "Withdraw" }).tap();
    await expect(pending).toHaveText([/Keep it short/]);
    await page.getByRole("button", { name: "ship", exact: true }).tap();

    await page.getByRole("tab", { name: "Changes" }).tap();
    await page.getByText("sum", { exact: true }).tap();
    await page.getByRole("button", { name: "Comment on line 1" }).tap();
    await page.keyboard.type("Round it");
    await page.getByRole("button", { name: "Use as follow-up" }).tap();
    await expect(box).toHaveAccessibleDescription(/With your 1 comment.*Starts a follow-up/);
    await screenshot(page, "follow-up");
    await page.getByRole("button", { name: "Follow up", exact: true }).tap();
    await expect(page.getByRole("tabpanel")).toContainText(`owner followed up #${id} at build`);
    await server.until(id + 1, { follows: id, needs_you: { step: "review" } });
    expect(server.agent.prompts().at(-1)).toMatch(/Keep it short\n\ntotal.js:1\n> sum\n\nRound it/);
  });
});

test("a card's box opens by key, and the board shows a follow-up in place of the flow run before it", async ({
  page,
  serve,
}) => {
  const server = await serve({ ...site, script: [{ do: [done] }] });
  const id = await server.start("ship");
  await buttonOf(page, id, "ship").click();
  await expect(buttonOf(page, id, "Follow up")).toBeVisible();
  await cardOf(page, id).press("w");
  await page.getByRole("textbox", { name: "Message" }).fill("Also the tax");
  await screenshot(page, "follow-up-card");
  await page.keyboard.press("Control+Enter");
  await expect(cardOf(page, id + 1)).toContainText(`Follow-up of #${id}: Also the tax`);
  await expect(cardOf(page, id)).toBeHidden();
  await server.until(id + 1, { status: "waiting" });
  await screenshot(page, "follow-up-board");
  await page.goto(`${server.url}/flow-runs/${id + 1}`);
  await expect(page.getByRole("tabpanel")).toContainText("Also the tax");
  await screenshot(page, "follow-up-page");
});
