import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { spawnServe } from "../../test/serve.ts";
import { isMatch } from "./differences.js";

const WAIT_LIMIT_MS = 120_000;

/** One built version of the product, on one data folder and database. */
export function version(checkout, { dataDir, projectDir }, databaseUrl = "") {
  const program = join(checkout, "bin/needs-you.js");
  const env = { ...process.env, DATABASE_URL: databaseUrl };
  return {
    cli: (...words) =>
      execFileSync(process.execPath, [program, ...words, "--data", dataDir], {
        env,
        encoding: "utf8",
      }).trim(),
    async serve(token, ...more) {
      const args = ["--data", dataDir, "--project", projectDir, "--port", "0", ...more];
      const server = await spawnServe(args, env, { program });
      return { ...server, ...client(server.url, token) };
    },
  };
}

function client(url, token) {
  async function send(path, body, headers = { authorization: `Bearer ${token}` }) {
    const init = { method: body ? "POST" : "GET", body: JSON.stringify(body) };
    const reply = await fetch(`${url}/api${path}`, {
      ...init,
      headers: { ...headers, "content-type": "application/json" },
    });
    assert(reply.ok, `${path} gave ${reply.status}: ${reply.ok || (await reply.text())}`);
    return reply;
  }
  const api = async (...request) => (await send(...request)).json();

  /** Waits until the flow run has these fields. */
  async function until(id, fields) {
    for (const deadline = Date.now() + WAIT_LIMIT_MS; ; await setTimeout(50)) {
      const flowRun = await api(`/flow-runs/${id}`);
      if (isMatch(flowRun, fields)) return flowRun;
      assert(Date.now() < deadline, `Expected ${JSON.stringify(fields)}, but got ${JSON.stringify(flowRun)}`);
    }
  }
  async function act(id, action, fields = {}) {
    const { wait_id } = (await until(id, { status: "waiting" })).needs_you;
    return api(`/flow-runs/${id}/${action}`, { wait_id, ...fields });
  }
  return { send, api, until, act };
}
