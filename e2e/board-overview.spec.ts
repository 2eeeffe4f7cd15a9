import { buttonOf, cardOf, columnOf } from "./support/board.ts";
import { desktop, expect, expectAccessible, phone, screenshot, test } from "./support/test.ts";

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
const script = [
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
  { when: "dark", do: [spend(1.26), { report: { result: "done" } }] },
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

// With SCREENSHOTS set, this also takes the README's pictures.
for (const device of [desktop, phone]) {
  test.describe(`at ${device.viewport.width} px`, () => {
    test.use({ ...device, deviceScaleFactor: process.env.SCREENSHOTS ? 2 : 1 });

    test("a busy board puts each flow run in its column, the longest wait first", async ({ page, serve }) => {
      const server = await serve({ flows, script, git: true, settings: { concurrency: 2 }, signIn: false });
      async function start(flow: string, task: string | undefined, reached: Record<string, unknown>) {
        const id = await server.start(flow, task ? { task } : {});
        await server.until(id, reached);
        return id;
      }
      await start("ship", "Add a dark theme to the storefront", { status: "done" });
      await start("bump-deps", undefined, { status: "done" });
      await start("ship", "Mend the typo on the receipt", { status: "done" });
      const waiting = [
        await start("fix-until-green", "Let a coupon apply to items on sale", {
          needs_you: { proposal: { runs: 2 } },
        }),
        await start("ship", "Keep the cart for guests between visits", { status: "waiting" }),
        await start("ship", "Speed up the order list with an index", { status: "waiting" }),
      ];
      await start("ship", "Export the orders as CSV", { lane: "running" });
      await start("ship", "Retry failed payment webhooks", { lane: "running" });
      await start("ship", "Show the stock on each product's page", { lane: "queued" });

      if (device === desktop) await page.setViewportSize({ width: 1440, height: 1020 });
      await page.clock.setFixedTime(Date.now() + 12 * 60_000);
      await page.goto(server.loginLink());
      await expect(columnOf(page, "Needs you").getByRole("article")).toHaveText(
        waiting.map((id) => new RegExp(`#${id}`)),
      );
      await expect(cardOf(page, waiting[0]).getByRole("listitem")).toHaveText([
        /test failed: 9.*\+121.*\$0.41/,
        /test failed: 4.*\$0.22/,
        /test failed: 1.*\$0.19/,
      ]);
      await expect(cardOf(page, waiting[0])).toContainText(/^Let a coupon apply.*shop.*\$0.84.*12 min/);
      await expect(buttonOf(page, waiting[0], "Take: allow 2 more runs")).toBeInViewport();
      if (device === desktop) await expect(page.getByText("Todo 3/4")).toBeVisible();
      await page.getByRole("button", { name: "No thanks" }).click();
      await screenshot(page, "board");
      await expectAccessible(page);

      for (const [name, count] of Object.entries({ Running: 2, Backlog: 1, Ended: 3 })) {
        if (device === phone) await page.getByRole("tab", { name }).click();
        await expect(columnOf(page, name).getByRole("article")).toHaveCount(count);
      }
      if (device === phone) await page.getByRole("button", { name: "Search and filter" }).click();
      await screenshot(page, "board-ended");
      await expectAccessible(page);
    });
  });
}
