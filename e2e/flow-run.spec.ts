import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { desktop, expect, expectAccessible, phone, screenshot, test } from "./support/test.ts";

const ship = `description: Build a change, test it, and ask before it ships
args:
  task: { type: string, required: true }
steps:
  implement:
    prompt: "{{ args.task }} {{ steps.test.error }}"
  test:
    run: |
      if [ -f done.txt ]; then printf '\\033[32m12 passed\\033[0m\\n'; exit; fi
      printf '\\033[31m1 failed\\033[0m\\n'; echo 'cart.test.js:4' >&2; exit 1
    on_fail: implement
  review:
    ask: Ship it?
    options: [ship, rework]
    next:
      - { when: 'steps.review.result == "ship"', to: end }
      - { to: implement }
`;

const plan = (done: number, count: number) => ({
  update: {
    sessionUpdate: "plan",
    entries: Array.from({ length: count }, (_, index) => ({
      content: `Item ${index + 1}`,
      priority: "medium",
      status: index < done ? "completed" : index === done ? "in_progress" : "pending",
    })),
  },
});

const entries = (page) => page.getByRole("list", { name: "History" }).locator("> li");
const open = (page, server, id) => page.goto(`${server.url}/flow-runs/${id}`);
async function downloaded(page, link) {
  const [download] = await Promise.all([page.waitForEvent("download"), link.click()]);
  return readFileSync(await download.path(), "utf8");
}

for (const [size, screen] of Object.entries({ desktop, phone })) {
  test.describe(size, () => {
    test.use(screen);

    test("the page follows a flow run from its first words to its end", async ({ page, serve }) => {
      const server = await serve({ flows: { ship }, git: true });
      const gate = (name) => join(server.agent.folder, name);
      server.agent.rewrite([
        {
          when: "1 failed",
          do: [
            { write: "done.txt", text: "yes\n" },
            { usage: { tokens: 200, usd: 0.1 } },
            { report: { result: "Fixed." } },
          ],
        },
        {
          do: [
            { think: "The cart is the place to start." },
            { say: "I will read **the cart** first. <img src=x>" },
            { run: "echo listed-$((1+1))" },
            plan(2, 5),
            { waitFor: gate("one") },
            plan(4, 8),
            { say: "Now the discount." },
            { waitFor: gate("two") },
            { write: "cart.js", text: "export const discount = 0.1;\n" },
            { usage: { tokens: 9000, usd: 0.41 } },
            { report: { result: "Added the discount." } },
          ],
        },
      ]);
      const id = await server.start("ship", { task: "Give a 10% discount on orders over $100" });
      await open(page, server, id);

      const status = page.getByRole("status", { name: "Status" });
      const transcript = page.getByRole("log");
      await expect(status).toHaveText("Running");
      await expect(page.getByRole("heading", { level: 1 })).toHaveText(
        "Give a 10% discount on orders over $100",
      );
      await expect(page.getByRole("region", { name: "Arguments" })).toContainText("Give a 10% discount");
      await expect(transcript.locator("strong")).toHaveText("the cart");
      await expect(transcript.locator("img")).toHaveCount(0);
      await transcript.locator("summary", { hasText: "echo listed" }).click();
      await expect(transcript).toContainText("listed-2");
      const todo = page.getByRole("list", { name: "Todo" }).getByRole("listitem");
      await expect(page.getByText("Todo 2/5")).toBeVisible();
      await expect(todo).toHaveCount(5);
      await expect(todo.and(page.locator("[aria-current]"))).toHaveText("Item 3");

      writeFileSync(gate("one"), "");
      await expect(transcript).toContainText("Now the discount.");
      await expect(todo).toHaveText(["Item 4", "Item 5", "Item 6"]);
      await screenshot(page, "flow-run-running");
      await page.getByRole("button", { name: "Show all 8" }).click();
      await expect(todo).toHaveCount(8);
      await expectAccessible(page);

      await page.getByRole("button", { name: /^implement is running/ }).click();
      writeFileSync(gate("two"), "");
      await expect(status).toHaveText("Needs you");
      await screenshot(page, "flow-run-waiting");
      await page.getByRole("button", { name: /^test failed/ }).click();
      await expect(transcript.getByText("1 failed")).toHaveClass(/text-danger/);
      await expect(transcript.getByTitle("Standard error")).toHaveText("cart.test.js:4");
      await transcript.scrollIntoViewIfNeeded();
      await screenshot(page, "flow-run-output");

      await page.getByRole("tab", { name: "Flow" }).click();
      await expect(page.getByRole("list", { name: "Steps" }).first().getByRole("listitem")).toHaveText([
        "implement: prompt, 2 runs. Then test (taken).",
        "test: run, 2 runs. Then review (taken); implement if it fails (taken).",
        'review: ask, 1 run. Then end if steps.review.result == "ship"; implement otherwise.',
      ]);
      await expect(page.getByRole("listitem").and(page.locator("[aria-current]"))).toContainText("review");
      await expect(page.getByRole("tabpanel").getByText("on_fail", { exact: true })).toHaveClass(
        /text-code-/,
      );
      await page.getByRole("figure").scrollIntoViewIfNeeded();
      await screenshot(page, "flow-run-flow");

      await page.getByRole("tab", { name: "History" }).click();
      await page.getByRole("button", { name: "ship", exact: true }).click();
      await expect(status).toHaveText("Done");
      await expect(entries(page)).toContainText([
        /owner started the flow run, through the API.*Give a 10% discount/,
        /^implement finished +\+1 −0 \$0\.41.*Added the discount\.$/,
        /^test failed.*1 failed/s,
        /^implement finished +\+1 −0 \$0\.10.*Fixed\.$/,
        "test finished 12 passed",
        /^review asked.*Ship it\?$/,
        /owner answered.*ship$/,
        "The flow run is done",
      ]);
      await expect(page.getByRole("definition").getByText("$0.51")).toBeVisible();
      await expect(page.getByRole("region", { name: "Result" })).toContainText("ship");
      await expect(page.getByRole("link", { name: "Save as flow" })).toHaveAttribute(
        "href",
        `/flows/new?from=${id}`,
      );
      await page.getByRole("heading", { level: 1 }).scrollIntoViewIfNeeded();
      await screenshot(page, "flow-run-done");
      await expectAccessible(page);
      await page.getByRole("button", { name: "Run again" }).click();
      await expect(page.getByRole("dialog").getByLabel("task")).toHaveValue(/^Give a 10% discount/);
    });
  });
}

test("200,000 lines and a line of 10 MB are shown a part at a time, and can be downloaded", async ({
  page,
  serve,
}) => {
  const run = `echo first; while [ ! -f go ]; do sleep 0.1; done; seq 200000; head -c 10000000 /dev/zero | tr '\\0' x; printf '\\nlast\\n'; exit 1`;
  const server = await serve({ flows: { loud: { description: "Prints much", steps: { print: { run } } } } });
  await open(page, server, await server.start("loud"));
  const transcript = page.getByRole("log");
  const held = () => transcript.evaluate((element) => element.textContent.length);
  await expect(transcript).toHaveText("first");
  await transcript.click();
  writeFileSync(join(server.projectDir, "go"), "");

  await expect(transcript).toContainText(/x\s+last/);
  await expect(page.getByText("Earlier output is not shown.")).toBeVisible();
  await expect
    .poll(() => transcript.evaluate((box) => box.scrollHeight - box.scrollTop - box.clientHeight))
    .toBeLessThan(2);
  expect(await held()).toBeLessThan(250_000);
  await page.getByRole("button", { name: "Earlier" }).click();
  await expect(transcript).not.toContainText("last");
  await page.getByRole("button", { name: "Start", exact: true }).click();
  await expect(transcript).toContainText(/^first\s+1\s+2\s/);
  await screenshot(page, "flow-run-long-log");
  const firstPart = await transcript.textContent();
  await page.getByRole("button", { name: "Later" }).click();
  await expect(transcript).not.toContainText("first");
  const twoParts = firstPart + (await transcript.textContent());
  expect(await held()).toBeLessThan(250_000);

  const log = await downloaded(page, page.getByRole("link", { name: "Download the whole log" }));
  const lines = Array.from({ length: 200_000 }, (_, index) => index + 1);
  expect(log === ["first", ...lines, "x".repeat(10_000_000), "last", ""].join("\n")).toBe(true);
  expect(log.startsWith(twoParts)).toBe(true);
});

test("a long history and many children come in pages, and a cut result says so", async ({ page, serve }) => {
  const items = Array.from({ length: 30 }, (_, index) => `part ${index}`);
  const steps = {
    count: {
      set: { a: 1 },
      max_runs: 1000,
      next: [{ when: "steps.count.runs < 1000", to: "count" }, { to: "each" }],
    },
    each: { for_each: "args.items", parallel: 30, set: { item: "{{ item }}" } },
    print: { run: "seq 5000" },
  };
  const server = await serve({
    flows: { long: { description: "Goes on", args: { items: { type: "json" } }, steps } },
  });
  const id = await server.start("long", { items });
  await server.until(id, { status: "done" });
  await open(page, server, id);

  const result = page.getByRole("region", { name: "Result" });
  await expect(result).toContainText("it is cut");
  const whole = await downloaded(page, result.getByRole("link", { name: "Download all of it" }));
  expect(whole.split("\n")).toHaveLength(5000);
  await expect(page.getByRole("list", { name: "Steps" })).toContainText(/1,000 runs. Then count .*\(taken\)/);
  await expect(entries(page).last()).toContainText("is done");
  await expect(entries(page).first()).toContainText("started the flow run");
  expect(await entries(page).count()).toBeLessThan(10);
  await screenshot(page, "flow-run-long");
  await page.getByRole("button", { name: "Oldest" }).click();
  await expect(page.getByRole("button", { name: "Oldest" })).toHaveCount(0);
  await page.getByRole("button", { name: /routine events: count/ }).click();
  await expect(entries(page).last()).toContainText("count finished");
  await page.getByRole("button", { name: "Newest" }).click();
  await expect(entries(page).last()).toContainText("is done");

  await page.getByRole("tab", { name: "Children 30" }).click();
  const children = page.getByRole("list", { name: "Child flow runs" }).getByRole("link");
  await expect(children).toHaveCount(25);
  await expect(page.getByRole("button", { name: "Done 30" })).toBeVisible();
  await screenshot(page, "flow-run-children");
  await page.getByRole("button", { name: "Older" }).click();
  await expect(children).toHaveCount(5);
  await expectAccessible(page);
  await children.last().click();
  await expect(page.getByRole("link", { name: `Part of #${id}` })).toBeVisible();
  await expect(page.getByRole("button", { name: "Run again" })).toHaveCount(0);
});

test("a pause shows its reason, the page outlasts the server, and a viewer only reads", async ({
  page,
  serve,
  addMember,
}) => {
  const server = await serve({
    flows: {
      task: { description: "One step", steps: { first: { prompt: "Begin" }, work: { prompt: "Work" } } },
    },
    script: [
      { when: "Work", do: [{ limit: Date.now() + 3.5 * 3600_000 }] },
      { do: [{ usage: { tokens: 500 } }, { report: { result: "ok" } }] },
    ],
  });
  const id = await server.start("task");
  await open(page, server, id);
  await expect(page.getByRole("status").filter({ hasText: "Paused by a limit" })).toContainText(
    /until .*\d:\d\d.*limit/s,
  );
  await expect(page.getByRole("definition").getByText("unknown")).toBeVisible();
  await expect(page.getByRole("tab", { name: "Changes" })).toHaveCount(0);
  await screenshot(page, "flow-run-paused");
  await page.getByRole("button", { name: "Try now" }).click();
  await expect
    .poll(async () =>
      (await server.api(`/flow-runs/${id}/history`)).items.filter(({ type }) => type === "run_paused"),
    )
    .toHaveLength(2);

  const viewer = await addMember(server, "Vera", "viewer");
  await open(viewer, server, id);
  await expect(entries(viewer).last()).toContainText("work goes on after the pause");
  await expect(viewer.getByRole("button", { name: "Stop" })).toHaveCount(0);
  for (const missing of ["999", "nine"]) {
    await open(viewer, server, missing);
    await expect(viewer.getByText("There is no such flow run")).toBeVisible();
  }
  await expectAccessible(viewer);
  await viewer.close();

  await server.stop();
  await page.getByRole("tab", { name: "Flow" }).click();
  await expect(page.getByText("This could not be loaded")).toBeVisible();
  await expect(page.getByText(/^Offline/)).toBeVisible();
  await server.restart();
  await expect(page.getByRole("tabpanel")).toContainText("prompt: Begin");
  await page.getByRole("button", { name: "Stop" }).click();
  await page.getByRole("button", { name: "Stop flow run" }).click();
  await expect(page.getByRole("status", { name: "Status" })).toHaveText("Stopped");
  await expect(page.getByRole("region", { name: "Cause" })).toContainText("owner stopped it at work");
});

test("a failure leads the page, with the item that failed and those that never started", async ({
  page,
  serve,
}) => {
  const convert =
    'echo new > "$ITEM"; if [ "$ITEM" = cart.js ]; then echo "Unexpected token in line 3" >&2; exit 2; fi';
  const each = { for_each: "args.files", run: convert, env: { ITEM: "{{ item }}" } };
  const args = { task: { type: "string", required: true }, files: { type: "json" } };
  const first = { run: "echo Found 5 files" };
  const tidy = { run: "echo All tidy", next: "fail" };
  const flows = {
    ends: { args, steps: { first, each: { ...each, on_fail: "tidy", next: "end" }, tidy } },
    waits: { args, steps: { first, each } },
  };
  const server = await serve({ git: true, flows });
  const given = {
    task: `Convert ${"every old module of the shop ".repeat(5)}to TypeScript\n\nKeep the names.`,
    files: ["app.js", "bill.js", "cart.js", "door.js", "exit.js"],
  };
  const items = page.getByRole("list", { name: "Items of each" }).first();
  async function look(name) {
    for (const { viewport } of [phone, desktop]) {
      await page.setViewportSize(viewport);
      await screenshot(page, name);
    }
  }

  await open(page, server, await server.start("waits", given));
  await expect(items).toContainText("5 items: 1 needs you, 2 done, 2 not started");
  await expect(items.getByRole("link")).toContainText(/^cart\.js.*Unexpected token/);
  await expect(page.getByRole("tab", { name: /^Changes/ })).toContainText("+3 −0");
  await look("flow-run-item-waits");

  await open(page, server, await server.start("ends", given));
  const cause = page.getByRole("region", { name: "Cause" });
  await expect(cause.getByRole("heading")).toHaveText("each failed");
  await expect(cause.getByRole("link")).toContainText(/^cart\.js.*Failed.*Unexpected token/);
  await expect(cause).toContainText("Not started: door.js, exit.js");
  await expect(page.getByRole("region", { name: "Result" })).toHaveCount(0);
  await expect(page.getByRole("tab", { name: /^Changes/ })).toContainText("+3 −0");
  await look("flow-run-failed");
  await page.getByRole("tab", { name: "Children 3" }).click();
  await expect(page.getByRole("list", { name: "Child flow runs" }).getByRole("link")).toContainText([
    /^cart\.js.*Unexpected token/,
    /^bill\.js/,
    /^app\.js/,
  ]);
  await expect(page.getByRole("region", { name: "Not started: 2 items of each" })).toContainText("exit.js");
  await page.setViewportSize(phone.viewport);
  await expectAccessible(page);
});
