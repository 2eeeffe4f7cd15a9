import type { Page } from "@playwright/test";
import { buttonOf, cardOf, eventsOf, gates, proposes } from "./support/board.ts";
import { desktop, expect, expectAccessible, phone, screenshot, test } from "./support/test.ts";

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
  await buttonOf(page, id, "Propose").click();
  await letGoTogether([page, ada], "waits.take");
  await Promise.all([page, ada].map((each) => buttonOf(each, id, "Take: answer “Yes”").click()));

  await server.until(id, { needs_you: { step: "second" } });
  const answers = await eventsOf(server, id, "answer");
  expect(answers).toHaveLength(1);
  const loser = answers[0].actor === "Ada" ? page : ada;
  await expect(loser.getByText(`${answers[0].actor} already answered this card.`)).toBeVisible();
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
  await Promise.all([page, ada].map((each) => buttonOf(each, id, "Claim").click()));

  const { needs_you } = await server.until(id, { needs_you: { owner: expect.anything() } });
  const [winner, loser] = needs_you.owner.name === "Ada" ? [ada, page] : [page, ada];
  await expect(loser.getByText(`${needs_you.owner.name} has claimed this card`)).toBeVisible();
  await expect(cardOf(loser, id)).toContainText(`Claimed by ${needs_you.owner.name}`);
  await expect(cardOf(winner, id)).toContainText("Claimed by you");
});

for (const device of [desktop, phone]) {
  test.describe(`at ${device.viewport.width} px`, () => {
    test.use(device);

    test("a card is claimed, assigned, taken over and released, and a teammate's answer is named", async ({
      page,
      serve,
      addMember,
    }) => {
      const server = await serve({ flows: gates });
      const ada = await addMember(server, "Ada");
      const id = await server.start("choice");

      await buttonOf(page, id, "Claim").click();
      await expect(cardOf(ada, id)).toContainText("Claimed by owner");
      await buttonOf(page, id, "Assign").click();
      await page.getByRole("dialog").getByRole("button", { name: "Ada" }).click();
      await expect(cardOf(ada, id)).toContainText("Claimed by you");
      await expect(ada.getByText(`choice #${id} is now yours`)).toBeVisible();
      await expect(buttonOf(page, id, "Take over")).toBeVisible();
      await screenshot(page, "claimed");
      await expectAccessible(page);
      await buttonOf(page, id, "Take over").click();
      await buttonOf(page, id, "Release").click();
      await expect(buttonOf(ada, id, "Claim")).toBeVisible();

      await buttonOf(ada, id, "ship").click();
      await expect(page.getByText(`Ada answered · #${id}`)).toBeVisible();
      await expect(page.getByText("Nothing needs you")).toBeVisible();
    });
  });
}

test("a viewer reads a card and has no button, and leaves the board once removed", async ({
  serve,
  addMember,
}) => {
  const server = await serve({ flows: gates, signIn: false });
  const viewer = await addMember(server, "Vic", "viewer");
  const card = cardOf(viewer, await server.start("choice"));
  await expect(viewer.getByRole("link", { name: "Signed in as Vic" })).toBeVisible();
  await expect(card).toContainText("rework");
  await expect(card.getByRole("button")).toHaveCount(0);
  await expect(viewer.getByRole("button", { name: "Start a flow" })).toBeHidden();

  const { id } = (await server.api("/members")).items.find(({ name }: { name: string }) => name === "Vic");
  const headers = { authorization: `Bearer ${server.cli("token", "create")}` };
  await fetch(`${server.url}/api/members/${id}`, { method: "DELETE", headers });
  await expect(viewer).toHaveURL(/\/sign-in/);
});
