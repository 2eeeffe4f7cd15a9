import { desktop, expect, expectAccessible, phone, screenshot, test } from "./support/test.ts";

const PASSWORD = "a long enough password";

async function submit(page, name, password, action) {
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Password").fill(password);
  await page.getByRole("button", { name: action }).click();
}

const alertOf = (page) => page.getByRole("main").getByRole("alert");

for (const [size, device] of Object.entries({ desktop, phone })) {
  test.describe(size, () => {
    test.use(device);

    test("an invited person joins, signs out, and signs in again where they were going", async ({
      page,
      serve,
    }) => {
      const server = await serve({ signIn: false });
      const { url: invitation } = await server.api("/invites", { role: "member" });

      await page.goto(invitation);
      await expect(page.getByText("owner invited you as a member.")).toBeVisible();
      await submit(page, "Owner", PASSWORD, "Join");
      await expect(alertOf(page)).toHaveText("The name Owner is taken. Choose another.");
      await expectAccessible(page);
      await screenshot(page, "join");
      await submit(page, "Ada", PASSWORD, "Join");
      await page.getByRole("link", { name: "Signed in as Ada" }).click();
      await page.getByRole("button", { name: "Sign out" }).click();
      await page.waitForURL(/\/sign-in/);

      await page.goto(invitation);
      await expect(page.getByRole("heading", { name: "This link no longer works" })).toBeVisible();

      await page.goto(`${server.url}/settings/team?from=chat`);
      await submit(page, "ada", "the wrong password", "Sign in");
      await expect(alertOf(page)).toHaveText("The name or the password is wrong.");
      await expectAccessible(page);
      await screenshot(page, "sign-in");
      await submit(page, "ada", PASSWORD, "Sign in");
      await expect(page).toHaveURL(`${server.url}/settings/team?from=chat`);
    });
  });
}

test("owner sets a password, and signing in with it never leads to another site", async ({ page, serve }) => {
  const server = await serve({ signIn: false });
  const link = server.loginLink();
  await page.goto(link);
  await page.goto(`${server.url}/settings/account`);
  await page.getByRole("button", { name: "Set password" }).click();
  await page.getByLabel("New password").fill(PASSWORD);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("button", { name: "Change password" })).toBeVisible();

  await page.context().clearCookies();
  await page.goto(link);
  await expect(alertOf(page)).toContainText("That link was already used");

  // The same server under another name stands in for another site.
  const elsewhere = `localhost:${new URL(server.url).port}/join`;
  for (const next of [`//${elsewhere}`, `/\\${elsewhere}`, "javascript:document.write(1)"]) {
    await page.goto(`${server.url}/sign-in?${new URLSearchParams({ next })}`);
    await submit(page, "owner", PASSWORD, "Sign in");
    await expect(page).toHaveURL(`${server.url}/`);
  }
});

test("the link in the QR code signs a phone in", async ({ page, serve, browser }) => {
  const server = await serve();
  await page.goto(`${server.url}/settings/account`);
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.getByRole("button", { name: "Show QR code" }).click();
  await expect(page.getByText("No other device can reach 127.0.0.1.")).toBeVisible();
  await expect(page.getByRole("img", { name: "QR code" })).not.toHaveJSProperty("naturalWidth", 0);
  await page.getByRole("button", { name: "Copy link" }).click();
  await expect(page.getByRole("button", { name: "Copied" })).toBeVisible();

  const mobile = await browser.newPage(phone);
  await mobile.goto(await page.evaluate(() => navigator.clipboard.readText()));

  await expect(mobile.getByRole("link", { name: "Signed in as owner" })).toBeVisible();
  await mobile.close();
});
