import { improver, ship, shipWith } from "../test/improve-flow.ts";
import { actByApi, buttonOf, cardOf } from "./support/board.ts";
import { desktop, expect, expectAccessible, phone, screenshot, test } from "./support/test.ts";

async function withHistory(serve) {
  const server = await serve({ git: true, flows: { ship }, script: improver() });
  await server.until(await server.start("ship", { task: "hard" }), { status: "failed" });
  for (const task of ["easy", "easy"])
    await actByApi(server, await server.start("ship", { task }), "answer", { answer: "yes" });
  return server;
}

async function look(page, name, part?) {
  for (const { viewport } of [phone, desktop]) {
    await page.setViewportSize(viewport);
    await expectAccessible(page);
    await part?.scrollIntoViewIfNeeded();
    await screenshot(page, name);
  }
}

test("Insights ranks the weak step, and leads through self-improve's card to a follow-up", async ({
  page,
  serve,
}) => {
  const server = await withHistory(serve);
  async function openInsights() {
    await page.goto(`${server.url}/flows/ship`);
    await page.getByRole("tab", { name: "Insights" }).click();
  }
  await openInsights();
  await expect(page.getByRole("row").nth(1)).toContainText(/test\s*Failed in 1 of 3\s*0\.667/);
  await page.getByRole("button", { name: "Improve this flow" }).click();
  await page
    .getByRole("dialog")
    .getByRole("button", { name: /^Start/ })
    .click();

  await expect(page.getByRole("dialog")).toBeHidden();
  await server.until(4, { needs_you: { step: "review", proposing: false } });
  await page.goto(server.url);
  await expect(cardOf(page, 4)).toContainText("Prompt edits are untested");
  for (const fold of await buttonOf(page, 4, "Show all").all()) await fold.click();
  await look(page, "improve-card");
  await buttonOf(page, 4, "publish").click();
  await server.until(4, { status: "done" });

  await openInsights();
  await expect(page.getByRole("region", { name: "Improvements" })).toContainText("Too early to say");
  await look(page, "insights", page.getByRole("region", { name: "Improvements" }));
});

test("the editor replays history against a draft and tries it, and a step can be run again", async ({
  page,
  serve,
}) => {
  const server = await withHistory(serve);
  await page.goto(`${server.url}/flows/ship/edit`);
  await page
    .getByRole("textbox", { name: "Source" })
    .fill(shipWith({ test: { gates: [{ contains: "passed" }] } }));
  await page.getByRole("button", { name: "Replay history" }).click();
  const replay = page.getByRole("region", { name: "Replay" });
  await expect(replay).toContainText("3 flow runs replayed: 2 would be worse, 1 would go the same way.");
  await look(page, "replay", replay);

  await page.getByRole("button", { name: "Live trial" }).click();
  await look(page, "trial");
  await page.getByRole("button", { name: "Try 1 input" }).click();
  await expect(page.getByRole("dialog")).toContainText("#4 repeats #3");

  await page.goto(`${server.url}/flow-runs/1`);
  await page.getByRole("button", { name: /^test failed/ }).click();
  await page.getByRole("button", { name: "Run again from this step" }).click();
  await look(page, "fork");
  await page.getByRole("dialog").getByRole("button", { name: "Run again" }).click();
  await expect(page).toHaveURL(/flow-runs\/5$/);
  await expect(page.getByText("at test, from #1")).toBeVisible();
});

test("Insights shows the cards per merged change, and an admin removes a needless card", async ({
  page,
  serve,
}) => {
  const ask = { title: "Test", kind: "execute", rawInput: { command: "npm test" } };
  const steps = {
    work: { prompt: "Work", permissions: "ask" },
    write: { run: "mktemp -p ." },
    merge: { uses: "merge" },
  };
  const script = [{ do: [{ ask }, { report: { result: "done" } }] }];
  const server = await serve({ git: true, flows: { ship: { steps } }, script });
  const ids = await Promise.all([1, 2, 3].map(() => server.start("ship")));
  for (const id of ids) await actByApi(server, id, "allow");
  for (const id of ids) await server.until(id, { status: "done" });

  await page.goto(`${server.url}/flows/ship?tab=insights`);
  await expect(page.getByRole("region", { name: "Per merged change" })).toContainText(/Over 3 .*Cards1\.0/);
  const needless = page.getByRole("region", { name: "The commonest needless card" });
  await expect(needless).toContainText("“npm test” was always given");
  await look(page, "insights-merges");
  await needless.getByRole("button", { name: "Allow always" }).click();
  await expect(needless).toBeHidden();
  expect((await server.api("/projects/1/rules")).items).toMatchObject([{ value: "npm test" }]);
});
