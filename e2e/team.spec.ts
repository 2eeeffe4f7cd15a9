import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { desktop, expect, expectAccessible, phone, screenshot, test } from "./support/test.ts";

const button = (scope, name) => scope.getByRole("button", { name, exact: true });

async function look(page, name) {
  await expectAccessible(page);
  await screenshot(page, name);
}

async function openSettings(page: Page, name: string) {
  const menu = page.getByRole("navigation", { name: "Settings" });
  // On a phone the links are folded away.
  if (await menu.getByRole("button").isVisible()) await menu.getByRole("button").click();
  await menu.getByRole("link", { name, exact: true }).click();
}

for (const [size, device] of Object.entries({ desktop, phone })) {
  test.describe(size, () => {
    test.use(device);

    test("an admin invites, changes a role, and removes a member, whose open page signs out", async ({
      page,
      serve,
      addMember,
    }) => {
      const server = await serve();
      const ada = await addMember(server, "Ada Lovelace");
      const dialog = page.getByRole("dialog");
      await page.goto(`${server.url}/settings/team`);

      await button(page, "Invite").click();
      await dialog.getByLabel("Role").selectOption("viewer");
      await button(dialog, "Create link").click();
      await expect(dialog).toContainText(`${server.url}/join#`);
      await look(page, "invite");
      await button(dialog, "Done").click();
      await expect(page.getByText("Viewer invitation")).toBeVisible();
      await look(page, "team");
      await button(page, "Withdraw").click();
      await expect(page.getByText("Viewer invitation")).toBeHidden();

      await page.getByLabel("Role of Ada Lovelace").press("ArrowDown");
      await expect(dialog).toContainText("Make Ada Lovelace an admin?");
      await page.keyboard.press("Enter");
      await expect(page.getByLabel("Role of Ada Lovelace")).toHaveValue("member");
      await page.getByLabel("Role of Ada Lovelace").selectOption("viewer");
      await button(dialog, "Make a viewer").click();
      await expect.poll(async () => (await server.api("/members")).items[1].role).toBe("viewer");
      await ada.goto(`${server.url}/settings/audit`);
      await expect(ada.getByText("Only admins can see this")).toBeVisible();

      await button(page, "Remove Ada Lovelace").click();
      await button(dialog, "Remove").click();
      await expect(page.getByRole("list", { name: "Members" }).getByRole("listitem")).toHaveCount(1);
      await expect(ada).toHaveURL(/\/sign-in/);
    });

    test("a token is shown once, works until it is revoked, and shows in the audit log", async ({
      page,
      serve,
    }) => {
      const flows = { ship: { description: "Ship", steps: { review: { ask: "Ship it?" } } } };
      const server = await serve({ flows });
      const dialog = page.getByRole("dialog");
      await page.goto(`${server.url}/settings/tokens`);
      await expect(page.getByText("No tokens yet")).toBeVisible();

      await button(page, "New token").click();
      await dialog.getByLabel("Name").fill("Nightly CI");
      await look(page, "new-token");
      await button(dialog, "Create token").click();
      const token = await dialog.getByText(/^ny_/).textContent();
      const status = async () =>
        (await fetch(`${server.url}/api/me`, { headers: { authorization: `Bearer ${token}` } })).status;
      expect(await status()).toBe(200);
      await button(dialog, "Done").click();
      await expect(page.getByRole("main")).not.toContainText(token);
      await look(page, "tokens");
      await button(page, "Revoke Nightly CI").click();
      await button(dialog, "Revoke").click();
      await expect.poll(status).toBe(401);

      const id = await server.start("ship");
      const { wait_id } = (await server.until(id, { status: "waiting" })).needs_you;
      await server.api(`/flow-runs/${id}/answer`, { wait_id, answer: "Yes, <b>today</b>" });
      await openSettings(page, "Audit log");
      await expect(page.getByText("owner token revoked")).toBeVisible();
      await expect(page.getByText("answer: Yes, <b>today</b>")).toBeVisible();
      await look(page, "audit");
      const [download] = await Promise.all([
        page.waitForEvent("download"),
        page.getByRole("link", { name: "Export CSV" }).click(),
      ]);
      expect(readFileSync(await download.path(), "utf8")).toContain('"owner","token_revoked"');

      await openSettings(page, "Account");
      await expect(button(page, "Set password")).toBeVisible();
      await look(page, "account");
      await button(page, "Show QR code").click();
      await expect(dialog).toBeVisible();
      await look(page, "qr-code");
    });
  });
}
