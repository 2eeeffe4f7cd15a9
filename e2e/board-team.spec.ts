import type { Page } from "@playwright/test";
import { cardOf, eventsOf, gates, press, proposes } from "./support/board.ts";
import { expect, expectAccessible, phone, screenshot, test } from "./support/test.ts";

/** Holds each page's call of a procedure until all have made theirs. */
async function letGoTogether(pages: Page[], procedure: string) {
  const all = Promise.withResolvers<void>();
  let calls = 0;
  for (const page of pages) {
    await page.route(
      `**/api/trpc/${procedure}`,
      async (route) => {
        if (++calls === pages.length) all.resolve();
        await all.promise;
        await route.continue();
      },
      { times: 1 },
    );
  }
}

test("two people take one proposal at once: it is taken once, and the other hears by whom", async ({
  page,
  serve,
  addMember,
}) => {
  const server = await serve({
    flows: gates,
    script: [proposes({ action: "answer", answer: "Yes", proposal: "Fine." })],
  });
  const ada = await addMember(server, "Ada");
  const id = await server.start("twice");
  await press(page, id, "Propose");
  await letGoTogether([page, ada], "waits.take");
  await Promise.all([page, ada].map((each) => press(each, id, "Take: answer “Yes”")));

  await server.until(id, { needs_you: { step: "second" } });
  const answers = await eventsOf(server, id, "answer");
  expect(answers).toHaveLength(1);
  const loser = answers[0].actor === "Ada" ? page : ada;
  // The loser may come before or after the next card opens.
  await expect(
    loser.getByText(RegExp(`${answers[0].actor} (already answered this card|answered)\\.`)),
  ).toBeVisible();
  for (const each of [page, ada]) await expect(cardOf(each, id)).toContainText("Second?");
});

test("two people claim a card at once: one has it, and is named to the other", async ({
  page,
  serve,
  addMember,
}) => {
  const server = await serve({ flows: gates });
  const ada = await addMember(server, "Ada");
  const id = await server.start("gate");
  await letGoTogether([page, ada], "waits.claim");
  await Promise.all([page, ada].map((each) => press(each, id, "Claim")));

  const { needs_you } = await server.until(id, { needs_you: { owner: expect.anything() } });
  const [winner, loser] = needs_you.owner.name === "Ada" ? [ada, page] : [page, ada];
  await expect(loser.getByText(`${needs_you.owner.name} has claimed this card`)).toBeVisible();
  await expect(cardOf(loser, id)).toContainText(`Claimed by ${needs_you.owner.name}`);
  await expect(cardOf(winner, id)).toContainText("Claimed by you");
});

test.describe("on a phone", () => {
  test.use(phone);

  test("a card is claimed, assigned, taken over and released, and a teammate's answer is named", async ({
    page,
    serve,
    addMember,
  }) => {
    const server = await serve({ flows: gates });
    const ada = await addMember(server, "Ada");
    const id = await server.start("choice");

    await press(page, id, "Claim");
    await expect(cardOf(ada, id)).toContainText("Claimed by owner");
    await press(page, id, "Assign to Ada");
    await expect(cardOf(ada, id)).toContainText("Claimed by you");
    await expect(ada.getByText("Ship or rework is now yours")).toBeVisible();
    await expect(cardOf(page, id)).toContainText("Claimed by Ada");
    await screenshot(page, "claimed");
    await expectAccessible(page);
    await press(page, id, "Take over");
    await press(page, id, "Release");
    await expect(cardOf(ada, id)).not.toContainText("Claimed by");

    await press(ada, id, "ship");
    await expect(page.getByText(`Ada answered · #${id}`)).toBeVisible();
    await expect(page.getByText("Nothing needs you")).toBeVisible();
  });
});

test("a viewer reads a card and has no button, and leaves the board once removed", async ({
  serve,
  addMember,
}) => {
  const server = await serve({ flows: gates, signIn: false });
  const viewer = await addMember(server, "Vic", "viewer");
  const card = cardOf(viewer, await server.start("choice"));
  await expect(viewer.getByRole("link", { name: "Signed in as Vic" })).toBeVisible();
  await expect(card).toContainText("rework");
  await expect(card.getByRole("button")).toHaveText(["Ship or rework"]);
  await expect(viewer.getByRole("button", { name: "Start a flow" })).toBeHidden();

  const { id } = (await server.api("/members")).items.find(({ name }: { name: string }) => name === "Vic");
  const headers = { authorization: `Bearer ${server.cli("token", "create")}` };
  await fetch(`${server.url}/api/members/${id}`, { method: "DELETE", headers });
  await expect(viewer).toHaveURL(/\/sign-in/);
});
