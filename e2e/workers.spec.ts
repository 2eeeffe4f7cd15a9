import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createDatabase, dropDatabase } from "../test/postgres.ts";
import { program } from "../test/serve.ts";
import { expect, expectAccessible, phone, screenshot, test } from "./support/test.ts";

const withPostgres = test.extend<{ databaseUrl: string }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  async databaseUrl({}, use) {
    test.skip(!process.env.TEST_DATABASE_URL, "It needs TEST_DATABASE_URL");
    const name = `e2e_${randomUUID().slice(0, 8)}`;
    await use(await createDatabase(name, "template0"));
    await dropDatabase(name);
  },
});

withPostgres("an admin labels, limits, drains and forgets a worker", async ({ databaseUrl, page, serve }) => {
  const env = { DATABASE_URL: databaseUrl };
  const server = await serve({ env });
  const args = [program, "worker", "--data", server.dataDir, "--name", "builder", "--labels", "linux"];
  const worker = spawn(process.execPath, args, { env: { ...process.env, ...env }, stdio: "ignore" });
  const exited = once(worker, "exit");
  try {
    await page.goto(`${server.url}/settings/workers`);
    const builder = page
      .getByRole("list", { name: "Workers" })
      .getByRole("listitem")
      .filter({ hasText: "builder" });
    const shop = page
      .getByRole("list", { name: "Projects" })
      .getByRole("listitem")
      .filter({ hasText: "shop" });
    await expect(builder).toContainText("0 of 4 slots");

    await page.getByRole("button", { name: "Labels of shop" }).click();
    await page.getByRole("textbox", { name: "Labels" }).fill("gpu");
    await page.getByRole("button", { name: "Save" }).click();
    await expect(shop).toContainText("No worker can take it");

    await page.getByRole("button", { name: "Edit: builder" }).click();
    await page.getByRole("textbox", { name: "Labels" }).fill("linux, g/pu");
    await page.getByRole("button", { name: "Save" }).click();
    await expect(page.getByRole("dialog")).toContainText("A label is 1 to 32");
    await expectAccessible(page);
    await screenshot(page, "workers-edit");
    await page.getByRole("textbox", { name: "Labels" }).fill("linux, GPU");
    await page.getByLabel("Slots").fill("2");
    await page.getByRole("button", { name: "Save" }).click();
    await expect(shop).toContainText("Runs on builder");
    await expect(builder).toContainText("0 of 2 slots");

    await page.getByRole("button", { name: "Drain builder" }).click();
    await expect(builder).toContainText("Drained");
    await expectAccessible(page);
    await screenshot(page, "workers");

    worker.kill("SIGKILL");
    await expect(builder).toContainText("Lost");
    await page.setViewportSize(phone.viewport);
    await expectAccessible(page);
    await screenshot(page, "workers");
    await page.getByRole("button", { name: "Forget builder" }).click();
    await expect(builder).toHaveCount(0);
  } finally {
    worker.kill("SIGKILL");
    await exited;
  }
});

test("on SQLite the page says how to add machines", async ({ page, serve }) => {
  const server = await serve();
  await page.goto(`${server.url}/settings/workers`);
  await expect(page.getByText("This server runs everything itself")).toBeVisible();
  await expectAccessible(page);
});
