// A thread of open boards. Each hears the server's changes, and reads again by the rules of app/board/use-lanes.ts.
import { once } from "node:events";
import { Agent, get } from "node:http";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";
import { createGunzip } from "node:zlib";

const { url, cookies, count } = workerData;
const REST_MS = { needs_you: 0, backlog: 400, running: 400, in_review: 400, ended: 400 };
const COUNT_REST_MS = 100;
const agent = new Agent({ keepAlive: true });
const tally = { requests: 0, changes: 0 };

async function ask(path, cookie) {
  const [reply] = await once(
    get(`${url}/api/trpc/${path}`, { agent, headers: { cookie, "accept-encoding": "gzip" } }),
    "response",
  );
  if (reply.statusCode !== 200) throw new Error(`${path} gave ${reply.statusCode}`);
  return reply.headers["content-encoding"] ? reply.pipe(createGunzip()) : reply;
}

/** tRPC's batches, over Node's own client: `fetch` would take much of the processor from the server. */
function reader(cookie) {
  async function send(calls) {
    tally.requests++;
    const input = encodeURIComponent(JSON.stringify({ ...calls.map(({ input }) => input) }));
    return json(await ask(`${calls.map(({ path }) => path).join()}?batch=1&input=${input}`, cookie));
  }
  let batch;
  return async (path, input, alone) => {
    if (alone) return (await send([{ path, input }]))[0].result.data;
    if (!batch) {
      const calls = [];
      const sent = setImmediate().then(() => {
        batch = undefined;
        return send(calls);
      });
      batch = { calls, sent };
    }
    const index = batch.calls.push({ path, input }) - 1;
    return (await batch.sent)[index].result.data;
  };
}

/** One read at a time and `restMs` apart, as app/client/live.ts makes them. */
function query(read, restMs) {
  const state = { data: undefined, reading: false, again: false };
  let underWay = false;
  state.refresh = async () => {
    state.again = true;
    if (underWay) return;
    underWay = true;
    while (state.again) {
      Object.assign(state, { again: false, reading: true });
      state.data = await read();
      state.reading = false;
      await sleep(restMs);
    }
    underWay = false;
  };
  return state;
}

function couldShow(lane, { data, reading }, { ids, waits }) {
  if (ids === null || data?.items.some(({ id }) => ids.includes(id))) return true;
  if (lane === "needs_you" ? !waits : ids.length === 0) return false;
  return ["needs_you", "ended", "backlog"].includes(lane) || !data?.next || reading;
}

async function openBoard(cookie) {
  const read = reader(cookie);
  const me = query(() => read("account.me"), 0);
  const counts = query(() => read("board.counts", {}), COUNT_REST_MS);
  const lanes = Object.entries(REST_MS).map(([lane, restMs]) => [
    lane,
    query(() => read("board.lane", { lane, limit: 15 }, lane === "needs_you"), restMs),
  ]);
  createInterface(await ask("board.changes", cookie)).on("line", (line) => {
    const change = line.startsWith("data: {") && JSON.parse(line.slice("data: ".length));
    if (change?.ids === undefined) return;
    tally.changes++;
    if (change.ids === null) me.refresh();
    if (change.ids?.length !== 0) counts.refresh();
    for (const [lane, state] of lanes) if (couldShow(lane, state, change)) state.refresh();
  });
}

for (let index = 0; index < count; index++) await openBoard(cookies[index % cookies.length]);
parentPort.on("message", () => parentPort.postMessage(tally));
parentPort.postMessage(tally);
