// How soon a message reaches a running agent: from the request's start until the agent's process has read it.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { percentile } from "../common.mjs";
import { bounded } from "../product/figures.mjs";
import { newSite, serve } from "../product/server.mjs";

const flows = { work: { steps: { work: { prompt: "Work" } } } };

async function measure(scratch, steers, samples) {
  const script = { steers, rules: [{ do: [{ hang: true }] }] };
  await using server = await serve(newSite(scratch, { flows, script }));
  const { agent } = server;
  const { id } = await server.api("/flow-runs", { flow: "work" });
  const times = [];
  for (let count = 1; count <= samples; count++) {
    while (agent.seen("hang").length < count) await sleep(20);
    const text = `Message ${count}.`;
    const read = () => agent.seen("prompt", "steer").find((each) => each.text.includes(text));
    const sent = Date.now();
    await server.api(`/flow-runs/${id}/message`, { text });
    while (!read()) {
      assert(Date.now() - sent < 30_000, `The agent did not get "${text}"`);
      await sleep(20);
    }
    times.push(read().at - sent);
  }
  return times;
}

export async function steer({ scratch, repeat }) {
  const rows = {};
  for (const [how, steers] of Object.entries({ "by steering": true, "by a new prompt": false })) {
    const times = await measure(scratch, steers, repeat * 8);
    for (const share of [50, 95])
      rows[`ms until a message reaches the agent ${how}, p${share}`] = bounded(percentile(times, share), 100);
  }
  return rows;
}
