import { rmSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { actByApi, cardOf, eventsOf, gates, openCard, press, proposes } from "./support/board.ts";
import { expect, expectAccessible, phone, screenshot, test } from "./support/test.ts";

const build = {
  description: "Build, and ask",
  steps: {
    write: { run: "echo one > a; echo two > b" },
    review: { ask: "Ship it?" },
    fix: { prompt: "Fix it" },
  },
};
const site = { git: true, flows: { ...gates, build }, script: [{ do: [{ report: { result: "Fixed." } }] }] };

const showUnsent = (page) => page.getByRole("button", { name: "Show text" }).click();

/** The server gets the request, and the page gets no reply. */
const cutReply = (page, procedure) =>
  page.route(
    `**/api/trpc/${procedure}`,
    async (route) => {
      await route.fetch();
      await route.abort();
    },
    { times: 1 },
  );

test("in a random sequence every word is sent, kept or handed back, and only to its author", async ({
  page,
  serve,
  context,
}) => {
  const asks = Object.fromEntries([1, 2, 3, 4, 5, 6].map((n) => [`q${n}`, { ask: `Question ${n}?` }]));
  const server = await serve({ flows: { asks: { description: "Ask on and on", steps: asks } } });
  const id = await server.start("asks");
  const tabs = [page, await context.newPage()];
  await tabs[1].goto(server.url);
  const typed = [];
  let question = 1;

  async function type(tab) {
    await tab.bringToFront();
    await expect(await openCard(tab, id)).toContainText(`Question ${question}?`);
    if (await tab.getByRole("dialog").isVisible()) await tab.keyboard.press("Escape");
    if (!(await tab.getByLabel("Your answer").isVisible())) await press(tab, id, "Answer");
    typed.push(`word${typed.length}.`);
    await tab.getByLabel("Your answer").press("Control+End");
    await tab.keyboard.type(` ${typed.at(-1)}`);
  }
  async function settle(how) {
    await how();
    await server.until(id, { needs_you: { question: `Question ${++question}?` } });
    // A tab in which a sentence was cut short shows it in a dialog.
    for (const tab of tabs) await expect(tab.getByText(`Question ${question}?`).first()).toBeAttached();
    for (const tab of tabs) await tab.keyboard.press("Escape");
  }
  const steps = {
    reload: (tab) => tab.reload(),
    close: (tab) => tab.keyboard.press("Escape"),
    send: (tab) => settle(() => tab.keyboard.press("Control+Enter")),
    cut: (tab) => settle(() => cutReply(tab, "waits.answer").then(() => tab.keyboard.press("Control+Enter"))),
    teammate: () => settle(() => actByApi(server, id, "answer", { answer: "From elsewhere" })),
    async away(tab) {
      await tab.goto("about:blank");
      await actByApi(server, id, "answer", { answer: "From elsewhere" });
      question++;
      await tab.goto(server.url);
    },
    async signIn(tab) {
      const secret = new URL((await server.api("/invites", { role: "member" })).url).hash.slice(1);
      const data = { secret, name: "Bob", password: "a long enough password" };
      await expect(await context.request.post(`${server.url}/api/auth/join`, { data })).toBeOK();
      await tab.reload();
      for (const each of tabs) {
        await expect(each.getByRole("link", { name: /Signed in as Bob/ })).toBeVisible();
        await expect(await openCard(each, id)).toContainText(`Question ${question}?`);
        await expect(each.locator("body")).not.toContainText(/word\d|not sent/);
        await expect(each.getByLabel("Your answer")).toBeHidden();
      }
      await tab.goto(server.loginLink());
      for (const each of tabs)
        await expect(each.getByRole("link", { name: /Signed in as owner/ })).toBeVisible();
    },
  };
  const names = Object.keys(steps);
  const sequence = fc.tuple(
    fc.shuffledSubarray(names, { minLength: names.length }),
    fc.array(fc.nat(1), { minLength: names.length }),
  );
  const [[order, turns]] = await fc.sample(sequence, { seed: Number(process.env.SEED ?? 1), numRuns: 1 });
  for (const name of order) {
    const tab = tabs[turns.pop()];
    await type(tab);
    await test.step(name, () => steps[name](tab));
  }

  await type(page);
  const kept = await page.getByLabel("Your answer").inputValue();
  await showUnsent(page);
  await expect(page.getByLabel("Your text")).toHaveCount(2);
  const handedBack = await page.getByLabel("Your text").evaluateAll((all) => all.map(({ value }) => value));
  const sent = (await eventsOf(server, id, "answer")).map(({ answer }) => answer);
  expect(
    [kept, handedBack, sent]
      .join()
      .match(/word\d+\./g)
      .sort(),
  ).toEqual(typed);
});

test("Edit and an earlier answer go below what was typed, and a cut reply says what happened", async ({
  page,
  serve,
}) => {
  const script = [proposes({ action: "answer", answer: "On Monday", proposal: "It is late." })];
  const server = await serve({ flows: gates, script });
  await actByApi(server, await server.start("gate"), "answer", { answer: "Not yet" });
  const id = await server.start("gate");
  await actByApi(server, id, "propose");
  await server.until(id, { needs_you: { proposal: { answer: "On Monday" } } });
  const earlier = cardOf(page, id).getByRole("button", { name: /^Earlier, owner/ });
  await expect(cardOf(page, id)).toContainText("It is late.");
  await earlier.click();
  await press(page, id, "Edit");
  await expect(page.getByLabel("Your answer")).toHaveValue("On Monday");
  await page.getByLabel("Your answer").fill("Mine");
  await press(page, id, "Edit");
  await earlier.click();
  await expect(page.getByLabel("Your answer")).toHaveValue("Mine\n\nOn Monday\n\nNot yet");

  await cutReply(page, "waits.answer");
  await page.keyboard.press("Control+Enter");
  await expect(page.getByText(/^You answered “Mine/)).toBeVisible();
  await expect(cardOf(page, id)).toContainText("Done");
  await expect(page.getByText(/not sent|Offline/)).toBeHidden();
});

test("comments from two tabs outlast the flow run's end, and can go as a message", async ({
  page,
  serve,
  context,
}) => {
  const server = await serve(site);
  const id = await server.start("build");
  await server.until(id, { status: "waiting" });
  const other = await context.newPage();
  for (const tab of [page, other]) {
    await tab.goto(`${server.url}/flow-runs/${id}`);
    await tab.getByRole("tab", { name: /^Changes/ }).click();
  }
  await page.getByRole("button", { name: "Add a comment on a:1" }).click();
  await page.keyboard.type("First tab.");
  await other.getByRole("button", { name: "Add a comment on b:1" }).click();
  await other.keyboard.type("Second tab.");
  await other.getByLabel("Remark").fill("Nearly there.");
  await expect(page.getByLabel("Remark")).toHaveValue("Nearly there.");
  await other.close();
  await page.goto("about:blank");
  await actByApi(server, id, "stop");

  await page.goto(server.url);
  await expect(page.getByText("Your text was not sent: 2 drafts")).toBeVisible();
  await screenshot(page, "unsent-strip");
  await page.setViewportSize(phone.viewport);
  await screenshot(page, "unsent-strip-phone");
  await showUnsent(page);
  const texts = page.getByLabel("Your text");
  await expect(texts.first()).toHaveValue("a:1\n> one\n\nFirst tab.\n\nb:1\n> two\n\nSecond tab.");
  await expect(texts.last()).toHaveValue("Nearly there.");
  await screenshot(page, "unsent-phone");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Discard" }).last().click();
  await cutReply(page, "messages.send");
  await page.getByRole("button", { name: "Send as a message" }).click();
  await expect(page.getByText(/^Message sent/).first()).toBeVisible();
  await expect(page.getByText("Your text was not sent")).toBeHidden();
  const { followed_by } = await server.api(`/flow-runs/${id}`);
  expect(JSON.stringify(await eventsOf(server, followed_by, "started"))).toContain("Second tab.");
});

test("dialogs keep their text, and hand it back once it has no place", async ({ page, serve }) => {
  const server = await serve({ flows: gates });
  const { id } = await server.api("/flow-runs", { flow: "gate", hold: true });
  await page.goto(`${server.url}/flow-runs/${id}`);
  await page.getByRole("button", { name: "Edit", exact: true }).click();
  await page.getByLabel("what").fill("the changelog");
  await page.reload();
  await page.getByRole("button", { name: "Edit", exact: true }).click();
  await expect(page.getByLabel("what")).toHaveValue("the changelog");

  await page.goto(`${server.url}/flows/choice/edit?scope=project`);
  await page.locator(".cm-content").fill("description: Half done");
  await expect(page.getByText("Draft kept")).toBeVisible();
  const earlier = { at: 1, value: { form: "answer", fields: { answer: "From the last version" } } };
  await page.evaluate((json) => localStorage.setItem("draft:wait:77:then", json), JSON.stringify(earlier));
  await page.goto("about:blank");
  rmSync(join(server.projectDir, ".needs-you/flows/choice.yaml"));
  await server.api(`/flow-runs/${id}/start`, {});
  await server.until(id, { status: "waiting" });
  await page.goto(server.url);
  await showUnsent(page);
  await expect(page.getByLabel("Your text").first()).toHaveValue("the changelog");
  await expect(page.getByLabel("Your text").nth(1)).toHaveValue("description: Half done");
  await expect(page.getByLabel("Your text").last()).toHaveValue("From the last version");
  await screenshot(page, "unsent");
});

test("Same for covers the cards of this flow that are not loaded, and leaves one that is claimed later", async ({
  page,
  serve,
  addMember,
}) => {
  const server = await serve({ flows: { ...gates, twin: gates.gate } });
  const ids = [];
  while (ids.length < 20) ids.push(await server.start("gate"));
  const twin = await server.start("twin");
  const card = await openCard(page, ids[0]);
  await card.getByLabel("Same for 19 other cards").click();
  await expect(card.getByLabel("Same for 19 other cards")).toBeChecked();
  await expect(card.getByLabel("Same for 1 card of other flows")).not.toBeChecked();

  await (await addMember(server, "Ada")).close();
  const ada = (await server.api("/members")).items.find(({ name }) => name === "Ada");
  await actByApi(server, ids[1], "claim", { member_id: ada.id });
  await expect(card.getByLabel("claimed by Ada")).not.toBeChecked();
  await screenshot(page, "same-for");
  // This claim comes too late for the page to show it.
  await page.route(
    "**/api/trpc/waits.answer",
    (route) => actByApi(server, ids[2], "claim", { member_id: ada.id }).then(() => route.continue()),
    { times: 1 },
  );
  await press(page, ids[0], "Answer");
  await page.getByLabel("Your answer").fill("Yes");
  await page.keyboard.press("Control+Enter");
  await expect(page.getByText("Ada has claimed this card")).toBeVisible();
  await expect(page.getByText("and 17 other cards")).toBeVisible();
  const { items } = await server.api("/flow-runs?status=waiting");
  expect(items.map(({ id }) => id)).toEqual([twin, ids[2], ids[1]]);
});
