import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { buttonOf, cardOf, eventsOf, gates, openCard, press, proposes } from "./support/board.ts";
import { expect, expectAccessible, phone, screenshot, test } from "./support/test.ts";

test("a run limit shows its rounds, and takes more runs: typed, proposed and edited", async ({
  page,
  serve,
}) => {
  const steps = {
    count: { run: "echo x >> count", max_runs: 2 },
    check: { run: 'echo "$((9 - $(wc -l < count))) failed"; exit 1', on_fail: "count" },
  };
  const server = await serve({
    flows: { loop: { description: "Count", steps } },
    script: [proposes({ action: "more_runs", runs: 2, proposal: "Each run mends **one** more." })],
  });
  const id = await server.start("loop");
  const card = cardOf(page, id);
  await expect(card.getByRole("listitem")).toHaveText([/check failed: 8/, /check failed: 7/]);
  await expect(card.getByRole("img", { name: "Made progress" })).toBeVisible();
  await expect(buttonOf(page, id, "Answer")).toBeHidden();

  await press(page, id, "More runs");
  await card.getByLabel("Runs to add").fill("1001");
  await card.getByLabel("Runs to add").press("Enter");
  await expect(card.getByRole("alert")).toContainText("from 1 to 1,000");
  await card.getByLabel("Runs to add").fill("1");
  await press(page, id, "Allow 1 more run");
  await expect(card).toContainText("has used its 3 runs");
  await expect(card).toContainText("check failed: 6");

  await press(page, id, "Propose");
  await press(page, id, "Take: allow 2 more runs");
  await expect(card).toContainText("has used its 5 runs");

  await press(page, id, "Propose");
  await press(page, id, "Edit");
  await expect(card.getByLabel("Runs to add")).toHaveValue("2");
  await screenshot(page, "run-limit");
  await expectAccessible(page);
  await card.getByLabel("Runs to add").fill("3");
  await press(page, id, "Allow 3 more runs");
  await expect(card).toContainText("has used its 8 runs");
  expect(await eventsOf(server, id, "more_runs")).toMatchObject([
    { runs: 1 },
    { runs: 2, run_id: expect.any(Number) },
    { runs: 3 },
  ]);
});

test("a failure shows the end of its output, and takes retry and go to", async ({ page, serve }) => {
  const steps = {
    build: { run: "seq 40; printf '\\033[31mno space left\\033[0m\\n'; exit 1" },
    review: { ask: "Go on without it?" },
  };
  const server = await serve({ flows: { build: { description: "Build", steps } } });
  const id = await server.start("build");
  await expect(cardOf(page, id).locator("pre").getByText("no space left")).toBeInViewport();

  await press(page, id, "Retry");
  const { needs_you } = await server.until(id, { status: "waiting", steps: { build: { runs: 2 } } });
  await expect(cardOf(page, id).locator(`[data-pane] time[datetime="${needs_you.since}"]`)).toBeVisible();
  await press(page, id, "Go to");
  await cardOf(page, id).getByLabel("Step").selectOption("review");
  await page.getByLabel("Your answer").fill("Yes");
  await screenshot(page, "failed");
  await expectAccessible(page);
  await press(page, id, "Go to review");
  await server.until(id, { status: "done", steps: { review: { result: "Yes" } } });
});

test("an outside agent's request shows its values or its file, and is denied or allowed", async ({
  page,
  serve,
  addMember,
}) => {
  const source = (question: string) => `description: Ask\nsteps:\n  review:\n    ask: ${question}\n`;
  const server = await serve({ flows: { ...gates, old: source("Ship it?") } });
  const headers = { authorization: `Bearer ${server.cli("token", "create")}` };
  const agent = new Client({ name: "test", version: "1" });
  await agent.connect(
    new StreamableHTTPClientTransport(new URL(`${server.url}/api/mcp`), { requestInit: { headers } }),
  );
  const ask = async (name: string, input: Record<string, unknown>) =>
    ((await agent.callTool({ name, arguments: input })).structuredContent as { id: number }).id;
  const start = await ask("start_flow", { flow: "gate", args: { what: "the *docs*" } });
  const save = await ask("save_flow", { name: "old", source: source("Ship it today?") });
  await agent.close();

  await expect(cardOf(page, start).getByRole("definition")).toHaveText(["gate (project)", "the *docs*"]);
  await expect((await openCard(page, save)).locator("pre")).toHaveText([
    /description: Ask/,
    "- ask: Ship it?",
    "+ ask: Ship it today?",
  ]);
  await screenshot(page, "approval");
  await expectAccessible(page);
  const ada = await addMember(server, "Ada");
  await expect(buttonOf(ada, start, "Allow")).toBeVisible();
  await openCard(ada, save);
  await expect(buttonOf(ada, save, "Deny")).toBeVisible();
  await expect(buttonOf(ada, save, "Allow")).toHaveCount(0);
  await press(page, start, "Deny");
  await server.until(start, { status: "stopped" });
  await press(page, save, "Allow");
  await server.until(save, { status: "done" });
  expect(readFileSync(join(server.projectDir, ".needs-you/flows/old.yaml"), "utf8")).toContain("today");
  await page.goto(`${server.url}/flow-runs/${save}`);
  await expect(page.getByRole("status", { name: "Status" })).toHaveText("Done");
  await expect(page.getByText(/^\s*(Run again|Save as flow)$/)).toHaveCount(0);
});

test.describe("on a phone", () => {
  test.use(phone);

  test("a question takes a typed answer, an option, a remark and a stop", async ({ page, serve }) => {
    const server = await serve({ flows: gates });
    const typed = await server.start("gate");
    const [option, remarked] = [await server.start("choice"), await server.start("choice")];
    const stopped = await server.start("twice");
    await expect(page).toHaveTitle("(4) Needs You");

    await press(page, typed, "Answer");
    await buttonOf(page, typed, "Send answer").click();
    await expect(cardOf(page, typed).getByRole("alert")).toHaveText("Type an answer.");
    await page.getByLabel("Your answer").fill("stop");
    await screenshot(page, "questions");
    await expectAccessible(page);
    await buttonOf(page, typed, "Send answer").click();
    await server.until(typed, { status: "done", steps: { review: { result: "stop" } } });

    await press(page, option, "ship");
    await server.until(option, { status: "done", steps: { review: { result: "ship" } } });

    await press(page, remarked, "Add a remark");
    await cardOf(page, remarked).getByLabel("Your answer").selectOption("rework");
    await page.getByLabel("Remark").fill("Rename it");
    await buttonOf(page, remarked, "Send answer").click();
    await server.until(remarked, { steps: { review: { result: "rework", note: "Rename it" } } });

    await press(page, stopped, "Stop");
    await page.getByRole("button", { name: "Cancel" }).click();
    expect(await eventsOf(server, stopped, "stop")).toEqual([]);
    await press(page, stopped, "Stop");
    await screenshot(page, "stop");
    await page.getByRole("button", { name: "Stop flow run" }).click();
    await server.until(stopped, { status: "stopped" });
    await expect(page.getByText("Nothing needs you")).toBeVisible();
    await expect(page).toHaveTitle("Needs You");
  });

  test("a permission shows the exact command or diff, and is allowed or denied", async ({ page, serve }) => {
    const edit = (path: string) => ({
      ask: { path, text: "A café\n" },
      allowed: [{ write: path, text: "A café\n" }],
    });
    const command = (text: string, file: string) => ({
      ask: { command: text },
      allowed: [{ write: file, text }],
    });
    const server = await serve({
      flows: { work: { description: "Work", steps: { work: { prompt: "Work", permissions: "ask" } } } },
      script: [
        {
          do: [
            command("rm -rf *_old_* # \u202etxt", "denied"),
            command("npm test", "once"),
            edit("../outside.md"),
            edit("first.md"),
            edit("second.md"),
            { report: { result: "done" } },
          ],
        },
      ],
    });
    const id = await server.start("work");
    await expect(cardOf(page, id).locator("pre")).toHaveText("rm -rf *_old_* # \\u{202e}txt");
    await press(page, id, "Deny");
    await expect(cardOf(page, id).locator("pre")).toHaveText("npm test");
    await press(page, id, "Allow");
    await expect(cardOf(page, id)).toContainText("This writes outside the flow run's workspace");
    await press(page, id, "Deny");
    await expect(cardOf(page, id)).toContainText("first.md");
    await expect(cardOf(page, id).locator("pre")).toHaveText("+ A café");
    await expect(cardOf(page, id)).not.toContainText("This writes outside");
    await screenshot(page, "permission");
    await expectAccessible(page);
    await press(page, id, "Allow for this flow run");
    await server.until(id, { status: "done" });
    const written = ["denied", "once", "first.md", "second.md"].filter((file) =>
      existsSync(join(server.projectDir, file)),
    );
    expect(written).toEqual(["once", "first.md", "second.md"]);
  });

  test("a spent budget is raised, and a running flow run shows its checklist and stops", async ({
    page,
    serve,
  }) => {
    const plan = ["completed", "completed", "in_progress", "pending", "pending"].map((status, index) => ({
      content: `Item ${index + 1}`,
      priority: "medium",
      status,
    }));
    const steps = { spend: { prompt: "Spend" }, linger: { prompt: "Linger" } };
    const server = await serve({
      flows: { spend: { description: "Spend", budget: { usd: 1 }, steps } },
      script: [
        { when: "Linger", do: [{ update: { sessionUpdate: "plan", entries: plan } }, { hang: true }] },
        { times: 1, do: [{ usage: { usd: 1.5, tokens: 900 } }, { report: { result: "spent" } }] },
        { do: [{ report: { result: "spent" } }] },
      ],
    });
    const id = await server.start("spend");
    await expect(cardOf(page, id)).toContainText("budget of $1.00 is spent");
    await press(page, id, "More budget");
    await page.getByLabel("Dollars").fill("0.25");
    await expect(cardOf(page, id)).toContainText("it would wait again");
    await page.getByLabel("Dollars").fill("2,50");
    await screenshot(page, "budget");
    await press(page, id, "Raise the budget by $2.50");

    await page.getByRole("tab", { name: "Running" }).click();
    await expect(cardOf(page, id)).toContainText("Todo 2/5 Item 3");
    await screenshot(page, "running");
    await expectAccessible(page);
    await buttonOf(page, id, "Stop").click();
    await page.getByRole("button", { name: "Stop flow run" }).click();
    await server.until(id, { status: "stopped" });
    await page.getByRole("tab", { name: "Ended" }).click();
    await expect(cardOf(page, id)).toContainText("Stopped by owner");
  });
});
