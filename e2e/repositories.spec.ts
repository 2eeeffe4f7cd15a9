import { execSync } from "node:child_process";
import { desktop, expect, expectAccessible, phone, screenshot, test } from "./support/test.ts";

const look = { steps: { look: { run: "touch notes; git checkout -q v1" } } };

for (const device of [desktop, phone]) {
  test.describe(`at ${device.viewport.width} px`, () => {
    test.use(device);

    test("a flow run starts from a chosen branch, and a card asks when it strays from it", async ({
      page,
      serve,
    }) => {
      const server = await serve({ git: true, flows: { look } });
      const sh = (script) => execSync(script, { cwd: server.projectDir, encoding: "utf8" });
      sh("git tag v1; git -c user.name=A -c user.email=a@b commit --allow-empty -m Later");
      sh("git branch release; echo typing > README.md");

      await page.getByRole("button", { name: "Start a flow" }).click();
      const dialog = page.getByRole("dialog");
      await expect(dialog).toContainText("Uncommitted changes will be left out: README.md.");
      await dialog.getByLabel("Start from").selectOption("release");
      await expectAccessible(page);
      await screenshot(page, "launcher-base");
      await dialog.getByRole("button", { name: "Start", exact: true }).click();

      const card = page.getByRole("article");
      await expect(card).toContainText("HEAD has left the branch needs-you/1");
      await screenshot(page, "unsaved-card");
      await card.getByRole("button", { name: /Go back to needs-you\/1 and save its work/ }).click();
      await expect.poll(async () => (await server.api("/flow-runs/1")).status).toBe("done");
      expect(await server.api("/flow-runs/1/workspace")).toMatchObject({ base_branch: "release" });
      expect(sh("git diff --name-only release needs-you/1")).toBe("notes\n");
    });

    test("an admin sees what a project takes, and cleans up", async ({ page, serve }) => {
      const server = await serve({
        git: true,
        flows: { work: { steps: { work: { run: "seq 400000 > numbers" } } } },
      });
      const { id } = await server.api("/flow-runs", { flow: "work" });
      await expect.poll(async () => (await server.api(`/flow-runs/${id}`)).status).toBe("done");

      await page.goto(`${server.url}/settings/disk`);
      const row = page.getByRole("list", { name: "Disk use" }).getByRole("listitem");
      await expect(row).toContainText(/Ended flow runs\d\.\d MB/);
      await page.getByRole("button", { name: "Clean up" }).click();
      await expect(
        page.getByText(/^Freed \d\.\d MB\. Removed the worktrees of 1 ended flow run\.$/),
      ).toBeVisible();
      await expect(row).toContainText("Ended flow runs0 KB");
      await expectAccessible(page);
      await screenshot(page, "disk");

      await page.goto(`${server.url}/settings/projects`);
      await page.getByRole("button", { name: "Edit: shop" }).click();
      await page.getByLabel("Run it when each flow run starts").check();
      await screenshot(page, "set-up-every-time");
      await page.getByRole("button", { name: "Save" }).click();
      await expect.poll(async () => (await server.api("/projects")).items[0].setup_every_time).toBe(true);
    });
  });
}
