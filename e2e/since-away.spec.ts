import { actByApi, cardOf } from "./support/board.ts";
import { desktop, expect, expectAccessible, phone, screenshot, test } from "./support/test.ts";

test("the night's summary comes with the first card, outlasts a reload, and can be dismissed", async ({
  page,
  serve,
}) => {
  const args = { task: { type: "string", required: true } };
  const steps = { write: { run: "touch new" }, go: { ask: "Merge?", ready: true }, merge: { uses: "merge" } };
  const flows = { ship: { args, steps }, breaks: { args, steps: { test: { run: "exit 1" } } } };
  const server = await serve({ git: true, flows, signIn: false });
  const task = `Let a coupon apply to ${"every kind of sale item, ".repeat(5)}`;
  const [merged, ready, stuck] = await Promise.all(
    ["ship", "ship", "breaks"].map((flow) => server.start(flow, { task })),
  );
  await actByApi(server, merged, "answer", { answer: "yes" });
  await server.until(merged, { status: "done" });
  for (const id of [ready, stuck]) await server.until(id, { status: "waiting" });

  const summary = page.getByRole("region", { name: "Since you were away" });
  await page.goto(server.loginLink());
  await cardOf(page, ready).waitFor();
  expect(await summary.allTextContents()).toEqual([expect.stringMatching(/1 merged.*1 ready.*1 stuck/)]);
  await page.reload();
  await expect(summary).toContainText("1 merged");
  for (const { viewport } of [desktop, phone]) {
    await page.setViewportSize(viewport);
    await screenshot(page, "since-away");
  }
  await expectAccessible(page);
  await summary.getByRole("button", { name: "Dismiss the summary" }).click();
  await expect(summary).toBeHidden();
  expect(await server.api("/away")).toEqual({ summary: null });
});
