// The board in Chromium. Every time is read on the page's own clock.
import { percentile } from "../common.mjs";
import { CARD, launch, newWindow } from "../product/browser.mjs";
import { bounded, growth, inTurns } from "../product/figures.mjs";
import { FLOWS, RARE_WORD, seed } from "../product/seed.mjs";
import { copyOf, serve } from "../product/server.mjs";

const VIEWS = {
  "a flow filter": `?flow=${FLOWS[0]}`,
  Mine: "?mine=1",
  "a common word": "?q=checkout",
  "a rare word": `?q=${RARE_WORD}`,
};

/** Runs in the page. Notes when each card was first drawn with its buttons. */
function noteCards(selector) {
  window.shown = [];
  const seen = new WeakSet();
  new MutationObserver(() => {
    for (const card of document.querySelectorAll(selector)) {
      if (seen.has(card) || !card.querySelector("button")) continue;
      seen.add(card);
      requestAnimationFrame(() => window.shown.push(performance.now()));
    }
  }).observe(document, { childList: true, subtree: true });
}

async function cardShown(page, index) {
  const handle = await page.waitForFunction((index) => window.shown[index], index, { polling: 100 });
  return handle.jsonValue();
}

/** A first visit: the time until a card can be acted on, and the scripts that had come by then. */
export async function visit(browser, server, query) {
  await using context = await newWindow(browser, server);
  const page = await context.newPage();
  await page.addInitScript(noteCards, CARD);
  await page.goto(server.url + query, { waitUntil: "commit" });
  const ms = await cardShown(page, 0);
  const scripts = await page.evaluate(() =>
    performance
      .getEntriesByType("resource")
      .map(({ name, responseEnd, encodedBodySize }) => ({ name, responseEnd, encodedBodySize })),
  );
  const bytes = scripts
    .filter(({ name, responseEnd }) => name.endsWith(".js") && responseEnd <= ms)
    .reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0);
  return { ms, bytes };
}

/** From a wait's opening on the server to its card. A new card is the last, so the view must have room for it. */
async function newCards(browser, server, count) {
  await using context = await newWindow(browser, server);
  const page = await context.newPage();
  await page.addInitScript(noteCards, CARD);
  await page.goto(`${server.url}?flow=ask`);
  await page.getByText("No waiting card matches").waitFor();
  const origin = await page.evaluate(() => performance.timeOrigin);
  const times = [];
  for (let index = 0; index < count; index++) {
    await page.waitForTimeout(300);
    const { id } = await server.api("/flow-runs", { flow: "ask", args: { question: `Ship ${index}?` } });
    const shownAt = origin + (await cardShown(page, index));
    times.push(shownAt - Date.parse((await server.api(`/flow-runs/${id}`)).needs_you.since));
  }
  return percentile(times, 50);
}

export async function page({ seeds, scratch, repeat }) {
  await using few = await serve(await seed(seeds, { waiting: 10 }));
  await using tenth = await serve(await seed(seeds, { ended: 10_000, waiting: 1000 }));
  await using many = await serve(copyOf(scratch, await seed(seeds, { ended: 100_000, waiting: 10_000 })));
  await using browser = await launch();
  const usable = (servers, query, samples) =>
    inTurns(servers, async (server) => (await visit(browser, server, query)).ms, { samples });

  const rows = { "ms until usable, 10 and 10,000 cards": growth(await usable([few, many], "", repeat), 1.5) };
  for (const [name, query] of Object.entries(VIEWS))
    rows[`ms until usable with ${name}, 1,000 and 10,000 cards`] = growth(
      await usable([tenth, many], query, Math.ceil(repeat / 2)),
      1.5,
    );
  rows["KB of JavaScript at first load"] = bounded((await visit(browser, many, "")).bytes / 1000, 200);
  rows["ms until a new card shows"] = bounded(await newCards(browser, many, 11), 100);
  return rows;
}
