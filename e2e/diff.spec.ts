import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { actByApi, buttonOf, cardOf, columnOf } from "./support/board.ts";
import { expect, expectAccessible, phone, screenshot, test } from "./support/test.ts";

const cart = (sum: string) =>
  `export function total(items) {\n  const prices = items.map((item) => item.price);\n  return ${sum};\n}\n`;
const [before, after] = ["prices[0]", "prices.reduce((sum, price) => sum + price)"];

const site = (review: object) => ({
  git: true,
  files: { "cart.js": cart(before) },
  flows: {
    ship: {
      description: "Build a change, and ask before it ships",
      steps: {
        implement: { prompt: "Fix the total" },
        document: { run: "echo Totals add up. > NOTES.md" },
        review,
      },
    },
  },
  script: [{ do: [{ write: "cart.js", text: cart(after) }, { report: { result: "Fixed." } }] }],
});

test("comments on lines survive a reload and go as the note beside an option", async ({ page, serve }) => {
  const server = await serve(site({ ask: "Ship it?", options: ["ship", "rework"] }));
  const id = await server.start("ship");
  await server.until(id, { status: "waiting" });
  await page.goto(`${server.url}/flow-runs/${id}`);
  await page.getByRole("tab", { name: "Changes +2 −1" }).click();
  const panel = page.getByRole("tabpanel");
  await expect(panel).toContainText("+2 −1 in 2 files");
  await expect(panel.getByText("export", { exact: true })).toHaveClass(/text-code-/);
  await expect(panel).toContainText(`needs-you open ${id}`);

  await page.getByRole("button", { name: "Add a comment on cart.js:3", exact: true }).click();
  await page.keyboard.type("An empty cart throws.");
  await page.getByRole("button", { name: "Add a comment on cart.js:2" }).press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.keyboard.type("Good riddance.");
  await page.reload();
  const comment = page.getByRole("textbox", { name: "Comment on cart.js:3", exact: true });
  await expect(comment).toHaveValue("An empty cart throws.");
  await page.getByRole("form", { name: "Send the review" }).scrollIntoViewIfNeeded();
  await screenshot(page, "diff");
  await expectAccessible(page);

  await page.getByLabel("Changes to show").selectOption({ label: "Round 2: document, +1 −0" });
  await expect(panel).toContainText("+1 −0 in 1 file");
  await expect(page.getByRole("region", { name: "Comments on other lines" })).toContainText("cart.js:3");
  await expect(panel).toContainText(/No step of this flow reads steps.review.note.*with your 2 comments/);
  await panel.getByRole("button", { name: "rework" }).click();
  const { steps } = await server.until(id, { status: "done" });
  expect(steps.review).toMatchObject({
    result: "rework",
    note:
      `cart.js:3\n>   return ${after};\n\nAn empty cart throws.\n\n` +
      `cart.js:3 (removed line)\n>   return ${before};\n\nGood riddance.`,
  });

  const command = await panel.getByText(/^git merge /).textContent();
  await expect(async () => {
    execFileSync("sh", ["-c", command], { cwd: server.projectDir, stdio: "pipe" });
    expect(readFileSync(join(server.projectDir, "cart.js"), "utf8")).toBe(cart(after));
  }).toPass();
});

test("an option pressed on the card takes the unsent comments along", async ({ page, serve }) => {
  const server = await serve(site({ ask: "Ship it?", options: ["ship", "rework"] }));
  const id = await server.start("ship");
  await expect(cardOf(page, id)).toContainText(/implement said.*Fixed.*document passed/);

  await page.getByRole("button", { name: "+2 −1 in 2 files Review" }).click();

  await page.getByRole("button", { name: "Add a comment on NOTES.md:1" }).click();
  await page.keyboard.type("Say how.");
  // Neither Esc in a comment nor a press on the dialog's edge, where its scroll bar is, closes it.
  await page.keyboard.press("Escape");
  await page.getByRole("dialog").click({ position: { x: -1, y: 100 } });
  await page.getByRole("button", { name: "Close" }).click();
  await expect(cardOf(page, id)).toContainText("1 comment not sent");

  await buttonOf(page, id, "ship").click();
  await expect(page.getByRole("dialog")).toContainText("1 comment");
  await page.getByRole("button", { name: "Cancel" }).click();
  await buttonOf(page, id, "rework").click();
  await page.getByRole("button", { name: "Send both" }).click();
  const { steps } = await server.until(id, { status: "done" });
  expect(steps.review).toMatchObject({ result: "rework", note: "NOTES.md:1\n> Totals add up.\n\nSay how." });
});

test("a large change has a list of its files, and its answer within reach", async ({ page, serve }) => {
  const run =
    "for n in 1 2 3; do seq -f 'const a = b(%g);' 1300 > part$n.ts; done; echo same > z; chmod +x z";
  const steps = { write: { run }, review: { ask: "Ship it?" } };
  const server = await serve({
    git: true,
    files: { z: "same\r\n" },
    flows: { large: { description: "Write much", steps } },
  });
  await server.start("large");
  await page.getByRole("button", { name: "in 4 files Review" }).click();
  await expect(page.getByRole("dialog")).toContainText(/z\s+executable.*same\s*\(CRLF\)/);
  await screenshot(page, "diff-modes");
  await page.getByLabel("Go to a file").selectOption("part2.ts");
  await expect(page.getByText("const", { exact: true }).first()).toBeInViewport();
  await screenshot(page, "diff-large");
  await page.locator("button", { hasText: "Finish the review" }).click();
  await expect(page.locator("form textarea")).toBeInViewport();
  await page.getByText("Fold all").click();
  await expect(page.locator("[data-line]")).toHaveCount(0);
});

test.describe("on a phone", () => {
  test.use(phone);

  test("a card opens the review, and a tapped line's comment is the answer", async ({ page, serve }) => {
    const server = await serve(site({ ask: "What should change?" }));
    const id = await server.start("ship");
    await expect(page.getByText("document passed")).toBeVisible();
    await screenshot(page, "lead-up");
    await page.getByRole("button", { name: "+2 −1 in 2 files Review" }).tap();
    const review = page.getByRole("dialog");
    await review.getByText("Totals add up.").tap();
    await screenshot(page, "diff-card");
    await review.getByRole("button", { name: "Comment on line 1" }).tap();
    await page.keyboard.type("Say how.");
    await review.getByLabel("Remark").fill("Nearly there.");
    await screenshot(page, "diff-card-comment");
    await expectAccessible(page);
    await review.getByRole("button", { name: "Send 1 comment as the answer" }).tap();
    const { result } = await server.until(id, { status: "done" });
    expect(result).toBe("Nearly there.\n\nNOTES.md:1\n> Totals add up.\n\nSay how.");
    await expect(review).toHaveCount(0);
    await page.getByRole("tab", { name: "Ended" }).tap();
    await expect(cardOf(page, id)).toContainText(/\+2 −1 in 2 files.*Done/);
    await screenshot(page, "ended-changes");
  });
});

test("an ended card counts all the changes, although its page showed fewer earlier", async ({
  page,
  serve,
}) => {
  const steps = {
    first: { run: "echo one > one.txt" },
    review: { ask: "Go on?" },
    second: { run: "echo two > two.txt" },
  };
  const server = await serve({ git: true, flows: { two: { steps } } });
  const id = await server.start("two");
  await server.until(id, { status: "waiting" });
  await page.goto(`${server.url}/flow-runs/${id}`);
  await expect(page.getByRole("tab", { name: "Changes +1 −0" })).toBeVisible();
  await page.getByRole("link", { name: /^Board/ }).click();
  await expect(buttonOf(page, id, "Answer")).toBeVisible();
  await actByApi(server, id, "answer", { answer: "Yes" });
  await expect(columnOf(page, "Ended")).toContainText("+2 −0 in 2 files");
});
