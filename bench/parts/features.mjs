// Each feature at its usual size and at ten times it, on two fresh servers that take turns.
import { runProgram } from "../../test/serve.ts";
import { desktop, launch } from "../product/browser.mjs";
import { FEATURES } from "../product/features.mjs";
import { growth, inTurns } from "../product/figures.mjs";
import { newSite, serve } from "../product/server.mjs";

/** A server that holds `size` of the feature, and a window that is signed in to it. */
async function setUp(stack, { scratch, browser }, feature, size) {
  const server = stack.use(await serve(newSite(scratch, feature.site(size))));
  const [link] = /\/api\/auth\/link\/\S+/.exec(runProgram(["login", "--data", server.dataDir]));
  const window = stack.use(await desktop(browser));
  await using page = await window.newPage();
  await page.goto(server.url + link);
  const subject = { ...server, size, window };
  return { ...subject, ...(await feature.fill?.(subject)) };
}

export async function features({ scratch, repeat }) {
  await using browser = await launch();
  const rows = {};
  for (const feature of FEATURES) {
    await using stack = new AsyncDisposableStack();
    const sizes = [feature.usual, feature.usual * 10];
    const subjects = [];
    for (const size of sizes) subjects.push(await setUp(stack, { scratch, browser }, feature, size));
    for (const [name, [most, { sample, share, warmUps }]] of Object.entries(feature.measures)) {
      const times = await inTurns(subjects, sample, { samples: Math.ceil(repeat * share), warmUps });
      rows[`ms, ${sizes.join(" and ")} ${feature.unit}: ${name}`] = growth(times, most);
    }
  }
  return rows;
}
