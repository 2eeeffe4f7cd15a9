import { npmRegistry, smallAgent } from "../test/npm-registry.ts";
import { expect, expectAccessible, phone, screenshot, test } from "./support/test.ts";

const button = (scope, name) => scope.getByRole("button", { name, exact: true });

test.use(phone);

test("an admin installs an agent from the registry, adds a command, and removes an agent", async ({
  page,
  serve,
}) => {
  const registry = await npmRegistry("dirac-cli", "dirac", { "1.2.3": { files: { "cli.js": smallAgent } } });
  const server = await serve({ env: registry.env });
  const dialog = page.getByRole("dialog");
  const row = (text) =>
    page.getByRole("list", { name: "Agents", exact: true }).getByRole("listitem").filter({ hasText: text });
  await page.goto(`${server.url}/settings/agents`);
  await button(page, /untested agents/).click();
  await button(page, /^Install Dirac/).click();
  await expect(row("Dirac")).toContainText(
    /Untested.*Sign in with <b>Small<\/b>.*needs-you agent login dirac/s,
  );
  registry.close();

  await button(page, "Add your own").click();
  await dialog.getByLabel("Name").fill("Dirac");
  await dialog.getByLabel("Command").fill("sh --acp");
  await dialog.getByLabel("Key variables").fill("HOUSE_API_KEY");
  await button(dialog, "Add agent").click();
  await expect(dialog.getByRole("alert")).toContainText("already the name");
  await screenshot(page, "agent-dialog");
  await dialog.getByLabel("Name").fill("house");
  await button(dialog, "Add agent").click();
  await expect(row("house")).toContainText("Granted: HOUSE_API_KEY");
  await screenshot(page, "more-agents");
  await expectAccessible(page);

  await button(page, "Remove: Dirac").click();
  await button(dialog, "Remove").click();
  await expect(button(page, /^Install Dirac/)).toBeVisible();
});
