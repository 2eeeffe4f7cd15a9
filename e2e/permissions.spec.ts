import { randomUUID } from "node:crypto";
import { cardOf, press } from "./support/board.ts";
import { desktop, expect, expectAccessible, phone, screenshot, test } from "./support/test.ts";

const run = (command: string, description?: string) => ({
  ask: { title: command, kind: "execute", rawInput: { command, description } },
});

for (const device of [desktop, phone]) {
  test.describe(`at ${device.viewport.width} px`, () => {
    test.use(device);

    test("an admin allows always, denies with a reason, and keeps the project's rules and secrets", async ({
      page,
      serve,
    }) => {
      const server = await serve({
        flows: { work: { description: "Work", steps: { work: { prompt: "Work", permissions: "ask" } } } },
        script: [
          { when: "Not before the review.", do: [{ report: { result: "told" } }] },
          {
            do: [
              run("npm test | tail -20", "Check that the coupon tests pass"),
              run("npm test -- lite"),
              run("npm publish"),
            ],
          },
        ],
      });
      const id = await server.start("work");
      await expect(cardOf(page, id)).toContainText("Check that the coupon tests pass");
      await press(page, id, "More actions");
      const always = page.getByRole("menuitem", { name: "Allow always" });
      await expect(always).toContainText("commands that start with “npm test” or “tail -20”");
      await screenshot(page, "allow-always");
      await expectAccessible(page);
      await always.click();
      await expect(cardOf(page, id).locator("pre")).toHaveText("npm publish");
      await press(page, id, "Deny with a reason");
      await page.getByLabel("Reason").fill("Not before the review.");
      await cardOf(page, id).getByRole("form", { name: "Deny" }).locator("[type=submit]").click();
      await server.until(id, { status: "done", result: "told" });

      await page.goto(`${server.url}/flow-runs/${id}`);
      await page.getByRole("button", { name: "1 routine event" }).click();
      await expect(page.getByText("1 request without a card")).toBeVisible();
      await screenshot(page, "allowed-history");

      await page.goto(`${server.url}/settings/projects`);
      await screenshot(page, "projects");
      await page.getByRole("link", { name: "Rules and secrets" }).click();
      const rules = page.getByRole("list", { name: "Rules" }).getByRole("listitem");
      await expect(rules).toHaveText([/npm test.*owner.*used 1 time/, /tail -20.*not used yet/]);
      await page.getByRole("button", { name: "Add secret" }).click();
      await page.getByLabel("Name").fill("NPM_TOKEN");
      await page.getByLabel("Value").fill(randomUUID());
      await page.getByRole("button", { name: "Save" }).click();
      await expect(page.getByRole("list", { name: "Secrets" })).toContainText("NPM_TOKEN");
      await page.getByRole("button", { name: "Add secret" }).click();
      await page.getByLabel("Name").fill("NPM_TOKEN");
      await page.getByRole("dialog").getByLabel("Value").fill(randomUUID());
      await page.getByRole("button", { name: "Save" }).click();
      await expect(page.getByRole("dialog").getByRole("alert")).toContainText("has this name already");
      await page.reload();
      await expect(rules).toHaveCount(2);
      await screenshot(page, "rules-and-secrets");
      await expectAccessible(page);
      for (const name of ["tail -20", "NPM_TOKEN"]) {
        await page.getByRole("button", { name: `Remove: ${name}` }).click();
        await page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
        await expect(page.getByRole("listitem").filter({ hasText: name })).toHaveCount(0);
      }
    });
  });
}
