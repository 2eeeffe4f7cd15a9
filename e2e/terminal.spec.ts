import { command, terminalSession } from "../test/terminal-session.ts";
import { cardOf, openCard, press } from "./support/board.ts";
import { expect, expectAccessible, phone, screenshot, test } from "./support/test.ts";

for (const [size, options] of Object.entries({ phone, desktop: {} })) {
  test.describe(size, () => {
    test.use(options);

    test("a terminal session is answered, continued and shared from the pages", async ({ page, serve }) => {
      const server = await serve({});
      const { token } = await server.api("/terminal/tokens", { name: "laptop" });
      const hooks = terminalSession(server.url, token, { branch: "fix-coupons" });
      const gemini = terminalSession(server.url, token, { agent: "gemini", folder: "~/docs" });
      const id = await hooks.report({ state: "working", prompt: "Let a coupon apply to sale items" });
      await hooks.ask("a", command("npm test"), { wait: 0 });
      const allowed = hooks.ask("a", command("npm test"), { wait: 25 });
      await hooks.ask("b", { kind: "notice", text: "Choose a plan" });
      const other = await gemini.report({ state: "working", prompt: "Check the links" });

      await openCard(page, id);
      await expect(cardOf(page, id)).toContainText(/Your Claude on laptop · private.*fix-coupons.*1 more/);
      await expectAccessible(page);
      await screenshot(page, `terminal-card-${size}`);
      await press(page, id, "Allow");
      expect(await allowed).toMatchObject({ status: "allowed" });
      await expect(cardOf(page, id)).toContainText("Answer Claude in the terminal: Choose a plan");
      await screenshot(page, `terminal-notice-${size}`);

      await hooks.call("withdraw");
      await hooks.report({ state: "idle", last_words: "Coupons now apply to sale items. Shall I commit?" });
      if (size === "phone") await page.getByRole("tab", { name: "Running" }).click();
      await expect(cardOf(page, id)).toContainText(/Shall I commit\?.*Waits for a prompt/);
      await expect(cardOf(page, other)).toContainText(/Working.*stay in the terminal/);
      await screenshot(page, `terminal-running-${size}`);

      await page.goto(`${server.url}/flow-runs/${id}`);
      await page.getByRole("textbox", { name: "Message", exact: true }).fill("Yes, commit");
      await page.getByRole("button", { name: "Send", exact: true }).click();
      expect((await hooks.call("listen", { wait: 25 })).messages).toMatchObject([{ text: "Yes, commit" }]);
      await page.getByRole("button", { name: "Share" }).click();
      await page.getByRole("dialog").getByRole("button", { name: "Share" }).click();
      await expect(page.getByRole("button", { name: "Make private" })).toBeVisible();
      await expectAccessible(page);
      await screenshot(page, `terminal-page-${size}`);
    });
  });
}
