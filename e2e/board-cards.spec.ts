import { writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  actByApi,
  buttonOf,
  cardOf,
  eventsOf,
  expectCards,
  gates,
  openCard,
  press,
  proposes,
} from "./support/board.ts";
import { expect, expectAccessible, screenshot, test } from "./support/test.ts";

test("a proposal that changes under the reader cannot be taken until it is read", async ({ page, serve }) => {
  const server = await serve({
    flows: gates,
    script: [proposes({ action: "answer", answer: "Yes", proposal: "It is fine." })],
  });
  const id = await server.start("gate");
  await press(page, id, "Propose");
  await expect(buttonOf(page, id, "Take: answer “Yes”")).toBeEnabled();

  server.agent.rewrite([proposes({ action: "stop", proposal: "It is not needed after all." })]);
  await actByApi(server, id, "propose");
  await expect(cardOf(page, id)).toContainText("This proposal has changed. It was to answer “Yes”.");
  await expect(buttonOf(page, id, "Take: stop the flow run")).toBeDisabled();
  await screenshot(page, "changed");

  await press(page, id, "I have read it");
  await press(page, id, "Take: stop the flow run");
  await page.getByRole("button", { name: "Stop flow run" }).click();
  await server.until(id, { status: "stopped" });
});

test("a card says when the Proposer is at work, and when it has nothing to offer", async ({
  page,
  serve,
}) => {
  const server = await serve({ flows: gates, script: [{ do: [{ hang: true }] }] });
  const id = await server.start("gate");
  await press(page, id, "Propose");
  await expect(cardOf(page, id)).toContainText("The Proposer has been asked");
  server.agent.rewrite([{ do: [{ report: { action: "more_runs", runs: 2, proposal: "Go on." } }] }]);
  await actByApi(server, id, "propose");
  await expect(cardOf(page, id)).toContainText("No proposal: ");
  await expect(cardOf(page, id).getByRole("button", { name: "Take" })).toBeHidden();
});

test("a card that slides under the pointer lets the click pass", async ({ page, serve }) => {
  const server = await serve({ flows: gates });
  await server.start("gate");
  const [first, second] = [await server.start("choice"), await server.start("choice")];
  await buttonOf(page, await server.start("choice"), "Answer: ship").hover();
  await buttonOf(page, first, "Answer: ship").hover();
  // Time stands still, so the click comes in the instant after the move however slow the machine is.
  await page.evaluate(() => {
    const setTimer = window.setTimeout;
    Object.assign(window, {
      setTimeout: (run: () => void, ms: number) => (ms === 500 ? 0 : setTimer(run, ms)),
    });
  });
  const aimedAt = await buttonOf(page, first, "Answer: ship").boundingBox();
  await actByApi(server, first, "stop");
  await expect.poll(() => buttonOf(page, second, "Answer: ship").boundingBox()).toEqual(aimedAt);
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
  const sent: string[] = [];
  page.on("request", (request) => request.method() === "POST" && sent.push(request.url()));
  await page.mouse.down();
  await page.mouse.up();
  await server.start("gate");
  await expect(page).toHaveTitle("(4) Needs You");
  expect(sent).toEqual([]);
});

test("cards with one question are answered together, and the answer is offered next time", async ({
  page,
  serve,
  addMember,
}) => {
  const server = await serve({ flows: gates });
  const [first, second] = [await server.start("gate"), await server.start("gate")];
  const other = await server.start("gate", { what: "the docs" });
  const claimed = await server.start("gate");
  await press(await addMember(server, "Ada"), claimed, "Claim");
  await cardOf(page, first).getByLabel("Same for 1 other card").click();
  await expect(cardOf(page, first).getByLabel("what: it · claimed by Ada")).not.toBeChecked();
  await screenshot(page, "together");
  const late = await server.start("gate");
  await expect(cardOf(page, late)).toBeVisible();
  await press(page, first, "Answer");
  await page.getByLabel("Your answer").fill("After the freeze");
  await page.keyboard.press("Control+Enter");
  await server.until(second, { status: "done", steps: { review: { result: "After the freeze" } } });
  await expectCards(page, "Needs you", [other, claimed, late]);

  const next = await server.start("gate");
  await (await openCard(page, next))
    .getByRole("button", { name: "Earlier, owner: “After the freeze”" })
    .click();
  await expect(page.getByLabel("Your answer")).toHaveValue("After the freeze");
});

test("a proposed option takes the typed remark along, also after Esc", async ({ page, serve }) => {
  const server = await serve({
    flows: gates,
    script: [proposes({ action: "answer", answer: "ship", proposal: "It is fine." })],
  });
  const id = await server.start("choice");
  await actByApi(server, id, "propose");
  await press(page, id, "Add a remark");
  await page.keyboard.type("Only after 5 pm");
  await page.keyboard.press("Escape");
  await expect(cardOf(page, id)).toContainText("Your draft: Only after 5 pm");
  await screenshot(page, "remark");
  await press(page, id, "Take: ship");
  await server.until(id, { steps: { review: { result: "ship", note: "Only after 5 pm" } } });
});

test("a failed card notices that its flow's file was mended, and runs the step on that", async ({
  page,
  serve,
}) => {
  const flow = (run: string) => JSON.stringify({ description: "Build", steps: { build: { run } } });
  const server = await serve({ flows: { build: flow("ecoh built") } });
  const id = await server.start("build");
  await server.until(id, { status: "waiting" });
  writeFileSync(join(server.projectDir, ".needs-you/flows/build.yaml"), flow("echo built"));
  await page.reload();
  await expect(cardOf(page, id)).toContainText("The flow's file has changed");
  await screenshot(page, "mended");
  await press(page, id, "Run again on the new file");
  await page.getByRole("button", { name: "Run again", exact: true }).click();
  await expect(page.getByRole("region", { name: "Result" })).toContainText("built");
  await server.until(id, { status: "stopped" });
});

test("an agent's text is Markdown, never raw, with no HTML, image or script link", async ({
  page,
  serve,
}) => {
  const question = `Use **Redis** in __init__.py, for a*b*c?\n\n<b id="raw">bold</b> ![logo](/logo.png) [docs](https://example.com) [run](javascript:void(0))\n\n${"word".repeat(100)}`;
  const server = await serve({
    flows: { work: { description: "Work", steps: { work: { prompt: "Work" } } } },
    script: [{ do: [{ usage: { tokens: 91_000 } }, { report: { question } }] }],
  });
  const parser = Promise.withResolvers<void>();
  await page.route("**/*.js", async (route) => {
    const response = await route.fetch();
    if ((await response.text()).includes("language-diff")) await parser.promise;
    await route.fulfill({ response });
  });
  const card = await openCard(page, await server.start("work"));
  await expect(card).toContainText("Use Redis in __init__.py");
  expect(await card.innerText()).not.toContain("**");
  parser.resolve();
  await expect(card.locator("strong")).toHaveText("Redis");
  await expect(card).toContainText("in __init__.py, for a*b*c?");
  await expect(card).toContainText('<b id="raw">bold</b>');
  await expect(card.locator("img, #raw")).toHaveCount(0);
  await expect(card.locator(".prose a")).toHaveText(["docs"]);
  await expect(card).toContainText("91K tokens, cost unknown");
  await expectAccessible(page);
});

test("the Orchestrator's waits, a child's question and a usage limit each say what they are", async ({
  page,
  serve,
}) => {
  const steered = (word: string) => ({
    description: word,
    steps: { [word]: { set: { a: "1" }, next: "orchestrator" } },
  });
  const server = await serve({
    flows: {
      ...gates,
      lost: steered("astray"),
      over: steered("finished"),
      parent: { description: "Delegate", steps: { child: { flow: "gate" } } },
      limited: { description: "Work", steps: { work: { prompt: "Work" } } },
    },
    script: [
      { when: ["You are the Orchestrator", "## Answer"], do: [{ report: { stop: "As you say." } }] },
      {
        when: ["You are the Orchestrator", "astray"],
        do: [{ report: { next: "deploy", why: "It is ready." } }],
      },
      { when: "You are the Orchestrator", do: [{ report: { stop: "All is done." } }] },
      { do: [{ limit: Date.now() + 3.5 * 3600_000 }] },
    ],
  });
  const [lost, over] = [await server.start("lost"), await server.start("over")];
  const [parent, limited] = [await server.start("parent"), await server.start("limited")];
  await expect(await openCard(page, lost)).toContainText(/Unknown step.*"deploy", which is not a step/);
  await expect(await openCard(page, over)).toContainText(/Stop proposed.*All is done/);
  await openCard(page, (await server.api(`/flow-runs?parent=${parent}`)).items[0].id);
  await expect(page.getByRole("link", { name: `Part of #${parent}` })).toBeVisible();
  await expect(cardOf(page, parent)).toContainText("1 started · 0 done · 1 needs you");
  await expect(cardOf(page, limited)).toContainText(/Paused until .*\d:\d\d/);
  await screenshot(page, "steered");

  await press(page, lost, "Answer");
  await page.getByLabel("Your answer").fill("There is no such step");
  await buttonOf(page, lost, "Send answer").click();
  await expect(cardOf(page, lost)).toContainText("Proposes to stop: As you say");
  expect(await eventsOf(server, lost, "answer")).toHaveLength(1);
});
