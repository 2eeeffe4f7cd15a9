import { join } from "node:path";
import { buttonOf, cardOf, columnOf, expectCards } from "./support/board.ts";
import { expect, expectAccessible, phone, screenshot, test } from "./support/test.ts";

const args = { task: { type: "string", required: true } };
const prompt = "{{ args.task }}";
const flows = {
  "fix-until-green": {
    args,
    propose: "auto",
    steps: {
      implement: { prompt, max_runs: 3 },
      test: { run: 'echo "$(cat failing) failed"; exit 1', on_fail: "implement" },
    },
  },
  ship: { args, steps: { implement: { prompt, permissions: "ask" } } },
  release: {
    args,
    steps: { confirm: { ask: "Staging is green. Release to production?", options: ["release", "skip"] } },
  },
  assets: { args, steps: { resize: { run: "echo No space left on device; exit 1" } } },
  capped: { args, budget: { usd: 1 }, steps: { translate: { prompt }, check: { prompt } } },
  "bump-deps": { description: "Update the dependencies", steps: { update: { run: "true" } } },
};

const spend = (usd: number) => ({ usage: { usd, tokens: usd * 100_000 } });
const round = (failing: number, lines: number, usd: number) => ({
  when: "coupon",
  times: 1,
  do: [
    { run: `echo ${failing} > failing; seq ${failing}000 | tail -${lines} >> coupons.js` },
    spend(usd),
    { report: { result: "done" } },
  ],
});
const working = (when: string, done: number, items: string[]) => {
  const status = (index: number) => (index < done ? "completed" : index === done ? "in_progress" : "pending");
  const entries = items.map((content, index) => ({ content, priority: "medium", status: status(index) }));
  return { when, do: [{ update: { sessionUpdate: "plan", entries } }, { hang: true }] };
};
const price = `const TAX = 0.2;

/** A price in cents, with tax, as the shopper pays it. */
export const withTax = (cents) => Math.round(cents * (1 + TAX));

export const format = (cents) => \`$\${(withTax(cents) / 100).toFixed(2)}\`;
`;
const script = [
  {
    when: ["You are the Proposer", "Ready to merge"],
    do: [
      spend(0.02),
      {
        report: {
          action: "answer",
          answer: "merge",
          proposal: "It does what was asked, and the review has no doubts.",
        },
      },
    ],
  },
  { when: "Another agent made", do: [spend(0.11), { report: { result: "No doubts." } }] },
  {
    when: "with tax",
    do: [
      { write: "price.js", text: price },
      spend(0.62),
      {
        report: {
          result:
            "Every price now includes tax. `withTax` rounds once, so the cart's total matches its lines.",
        },
      },
    ],
  },
  {
    when: "You are the Proposer",
    do: [
      spend(0.02),
      {
        report: {
          action: "more_runs",
          runs: 2,
          proposal: "Each run fixes more. One test is left, on rounding.",
        },
      },
    ],
  },
  round(9, 120, 0.41),
  round(4, 31, 0.22),
  round(1, 8, 0.19),
  { when: "typo", do: [spend(0.04), { report: { result: "done" } }] },
  { when: "French", do: [spend(1.26), { report: { result: "done" } }] },
  {
    when: "guests",
    do: [
      spend(0.34),
      {
        report: {
          question: "How long should a guest's cart be kept?",
          options: ["7 days", "30 days", "Until checkout"],
        },
      },
    ],
  },
  {
    when: "index",
    do: [{ ask: { command: "npx prisma migrate dev --name index_orders", title: "Run the migration" } }],
  },
  working("CSV", 2, ["Read the schema", "Add the route", "Stream the rows", "Add a button", "Test it"]),
  working("webhooks", 3, ["Find the handler", "Add a queue", "Back off", "Write the tests"]),
];

/** Where the README's pictures go: `README_PICTURES=docs/images npx playwright test board-overview`. */
const pictures = process.env.README_PICTURES;
test.use({ deviceScaleFactor: pictures ? 2 : 1 });

test("a busy board shows eight waits at once, and the first in full", async ({ page, serve }) => {
  const server = await serve({ flows, script, git: true, settings: { concurrency: 2 }, signIn: false });
  async function start(flow: string, task: string | undefined, reached: Record<string, unknown>, more = {}) {
    const { id } = await server.api("/flow-runs", { flow, args: task ? { task } : {}, ...more });
    await server.until(id, reached);
    return id;
  }
  const [waits, proposed] = [{ status: "waiting" }, { needs_you: { proposal: expect.anything() } }];
  await start("ship", "Fix the typo on the receipt", { status: "done" });
  await start("bump-deps", undefined, { status: "done" });
  const others = [
    await start("fix-until-green", "Let a coupon apply to items on sale", proposed),
    await start("ship", "Keep the cart for guests between visits", waits),
    await start("ship", "Speed up the order list with an index", waits),
    await start("release", "Release 2.4 with the new checkout", waits),
    await start("assets", "Resize the product photos", waits),
    await start("release", "Roll out the holiday banner", waits),
    await start("capped", "Translate the help pages into French", waits),
  ];
  const args = { task: "Show prices with tax included", check: "node price.js" };
  const ticket = await start("ticket", undefined, proposed, { args });
  await start("ship", "Export the orders as CSV", { lane: "running" });
  await start("ship", "Retry failed payment webhooks", { lane: "running" });
  await start("ship", "Show the tax on invoices", { lane: "backlog" }, { after: [ticket], hold: true });

  await page.clock.setFixedTime(Date.now() + 7 * 60_000);
  await page.goto(server.loginLink());
  await expectCards(page, "Needs you", [ticket, ...others]);
  for (const id of others) await expect(cardOf(page, id)).toBeInViewport({ ratio: 1 });
  const open = cardOf(page, ticket);
  await expect(open).toContainText(
    /^Show prices with tax.*Holds up 1 flow run\s· Ready to merge\s· \+\d+ −\d+\s· tests pass/,
  );
  for (const part of [
    buttonOf(page, ticket, "Take: merge"),
    open.getByText("const TAX"),
    open.getByLabel("Message"),
  ])
    await expect(part).toBeInViewport();
  await expect(cardOf(page, others[0])).toContainText("Used its 3 runs · failing tests 9 → 4 → 1");
  await expect(columnOf(page, "Needs you").locator("article:not([data-open]) button:not(h3 *)")).toHaveText([
    "Take: allow 2 more runs",
    "Answer",
    "Allow",
    "Answer: release",
    "Retry",
    "Answer: release",
    "More budget",
  ]);
  await expect(page.getByText("Todo 3/4")).toBeVisible();
  expect((await columnOf(page, "In review").boundingBox())?.height).toBeLessThan(50);
  await page.getByRole("button", { name: "No thanks" }).click();
  await look("desktop");

  await page.setViewportSize(phone.viewport);
  await expect(buttonOf(page, ticket, "Take: merge")).toBeInViewport();
  await look("phone");
  await page.getByRole("button", { name: "Search and filter" }).click();
  for (const [name, count] of Object.entries({ Running: 2, Backlog: 1, Ended: 2 })) {
    await page.getByRole("tab", { name }).click();
    await expect(columnOf(page, name).getByRole("article")).toHaveCount(count);
  }
  await screenshot(page, "board-ended");
  await expectAccessible(page);

  async function look(device: string) {
    await page.mouse.move(0, 0);
    await screenshot(page, "board");
    await expectAccessible(page);
    if (pictures) await page.screenshot({ path: join(pictures, `board-${device}.png`) });
  }
});
