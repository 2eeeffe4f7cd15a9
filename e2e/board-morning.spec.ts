import { execSync } from "node:child_process";
import { actByApi, cardOf, columnOf, gates, openCard, press, proposes } from "./support/board.ts";
import { expect, expectAccessible, phone, screenshot, test } from "./support/test.ts";

const names = ["menu", "tip", "deal", "tax", "cart", "bill", "card", "till"];
const merge = proposes({ action: "answer", answer: "merge", proposal: "It passes." });
const proposed = { needs_you: { proposal: { answer: "merge" } } };

test.describe("on a phone", () => {
  test.use(phone);

  test("eight finished tickets are merged with eight taps, and a double tap merges only one", async ({
    page,
    serve,
  }) => {
    test.slow();
    const result = `Adds it, in \`one\` file.\n\n${"- A point that the reader has to scroll past.\n".repeat(12)}`;
    const script = [
      merge,
      { when: "Another agent made", do: [{ report: { result: "No doubts." } }] },
      ...names.map((name) => ({
        when: `Add the ${name}`,
        do: [{ write: `${name}.txt`, text: name }, { report: { result } }],
      })),
    ];
    const server = await serve({ git: true, script, signIn: false });
    const ids: number[] = [];
    for (const name of names)
      ids.push(await server.start("ticket", { task: `Add the ${name}`, check: "true" }));
    for (const id of ids) await expect(() => server.until(id, proposed)).toPass();
    await page.goto(server.loginLink());
    await page.getByRole("button", { name: "No thanks" }).tap();
    const takes: string[] = [];
    page.on("request", (request) => request.url().includes("waits.take") && takes.push(request.url()));
    const open = page.locator("[data-pane]");
    const take = open.getByRole("button", { name: "Take: merge" });

    for (let left = 8; left > 0; left--) {
      await expect(columnOf(page, "Needs you").getByRole("article")).toHaveCount(left);
      await expect(open.getByRole("heading")).toBeInViewport();
      await expect(open).toContainText("Ready to merge · +1 −0 · tests pass on this code");
      if (left === 8) {
        await screenshot(page, "morning");
        await expectAccessible(page);
        await tapAgainAsTheNextOpens();
      }
      await take.tap();
    }
    for (const id of ids) await server.until(id, { status: "done" });
    expect(takes).toHaveLength(8);
    expect(await page.evaluate(() => document.body.dataset.secondTap)).toBe("missed");
    const files = execSync("git ls-tree --name-only main", { cwd: server.projectDir, encoding: "utf8" });
    for (const name of names) expect(files).toContain(`${name}.txt`);

    /** The worst moment for a second tap: the next card's button has just been drawn, and the finger is on it. */
    function tapAgainAsTheNextOpens() {
      return page.evaluate(() => {
        const primary = () => document.querySelector<HTMLElement>("[data-pane] [data-key~=t]");
        const first = primary();
        requestAnimationFrame(function look() {
          const next = primary();
          if (!next || next === first) return void requestAnimationFrame(look);
          setTimeout(() => {
            next.scrollIntoView({ block: "center" });
            const { x, y } = next.getBoundingClientRect();
            const hit = document.elementFromPoint(x + 9, y + 9);
            document.body.dataset.secondTap = hit === next ? "hit" : "missed";
            next.closest("article")?.scrollIntoView();
          });
        });
      });
    }
  });
});

test("eight cards are merged from the keyboard, faster than the server replies, and the focus keeps its place", async ({
  page,
  serve,
}) => {
  const ask = "Ready to merge\n\nThe tests pass.";
  const ready = { propose: "auto", steps: { approve: { ask, options: ["merge", "rework"] } } };
  const server = await serve({ flows: { ...gates, ready }, script: [merge] });
  const [above, settled, below] = [
    await server.start("choice"),
    await server.start("choice"),
    await server.start("choice"),
  ];
  const ids: number[] = [];
  for (const _ of names) ids.push(await server.start("ready"));
  for (const id of ids) await server.until(id, proposed);
  await page.reload();

  await openCard(page, settled);
  await actByApi(server, above, "stop");
  await press(page, settled, "ship");
  await expect(cardOf(page, below)).toBeFocused();

  // A card that is settled on its own page leaves its place to the next.
  await page.keyboard.press("Enter");
  await page
    .getByRole("button", { name: "ship", exact: true })
    .and(page.locator("section[data-card] *"))
    .click();
  await server.until(below, { status: "done" });
  await page.goBack();
  await expect(cardOf(page, ids[0])).toBeFocused();
  await press(page, ids[0], "More actions");
  await page.keyboard.press("Escape");
  await expect(page.locator("[data-moved]")).toHaveCount(0);

  const replies = Promise.withResolvers<void>();
  await page.route("**/api/trpc/waits.take*", async (route) => {
    await replies.promise;
    await route.continue();
  });
  for (const _ of [...ids, "once too often"]) {
    await page.keyboard.press("t");
    await page.keyboard.press("Control+Enter");
  }
  replies.resolve();
  for (const id of ids) await server.until(id, { result: "merge" });
  await expect(page.getByText("Nothing needs you")).toBeVisible();
});
