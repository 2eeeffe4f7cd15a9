// The built product as a process of its own, and the ways in which its users reach it.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { createTRPCClient, httpBatchLink } from "@trpc/client";
import { program, runProgram } from "../../test/serve.ts";
import { writeSite } from "../../test/site.ts";

const SETTLE_LIMIT_MS = 600_000;

/** A new data folder and project. The options are those of the tests' sites. */
export function newSite(scratch, options = {}) {
  const folder = mkdtempSync(join(scratch, "site-"));
  const site = writeSite({ dataDir: join(folder, "data"), projectDir: join(folder, "shop") }, options);
  return { ...site, token: runProgram(["token", "create", "--data", site.dataDir]) };
}

/** For a part that changes what was seeded. */
export function copyOf(scratch, site) {
  const dataDir = mkdtempSync(join(scratch, "copy-"));
  cpSync(site.dataDir, dataDir, { recursive: true });
  return { ...site, dataDir };
}

/** The client that the pages use. Calls made together go in one request. */
export function pageClient(url, cookie) {
  return createTRPCClient({ links: [httpBatchLink({ url: `${url}/api/trpc`, headers: { cookie } })] });
}

/** Hold it with `await using`, so that it stops however the part ends. */
export async function serve(site, [command, ...args] = [process.execPath, program, "serve"], env = {}) {
  const child = spawn(
    command,
    [...args, "--port", "0", "--data", site.dataDir, "--project", site.projectDir],
    {
      cwd: join(import.meta.dirname, "../.."),
      env: { ...process.env, NEEDS_YOU_LOG_LEVEL: "warn", ...env },
      stdio: ["ignore", "pipe", "inherit"],
    },
  );
  const closed = once(child, "close");
  let url;
  for await (const line of createInterface(child.stdout)) {
    url = /running at (\S+)/.exec(line)?.[1];
    if (url) break;
  }
  assert(url, "The server ended before it was ready.");
  child.stdout.resume();

  /** The REST API: a GET, or with a body a POST. Bytes are sent as they are. */
  async function api(path, body, method = body ? "POST" : "GET") {
    const isFile = body instanceof Uint8Array;
    const reply = await fetch(`${url}/api${path}`, {
      method,
      headers: {
        authorization: `Bearer ${site.token}`,
        "content-type": isFile ? "application/octet-stream" : "application/json",
        accept: "application/json, text/event-stream",
      },
      body: isFile ? body : JSON.stringify(body),
    });
    const text = await reply.text();
    assert(reply.ok, `${path} gave ${reply.status}: ${text}`);
    return JSON.parse(text);
  }

  /** Waits for a flow run's status, in a way that reads no results. */
  async function until(id, wanted, everyMs = 10) {
    const deadline = Date.now() + SETTLE_LIMIT_MS;
    for (;;) {
      const [flowRun] = (await api(`/flow-runs?limit=1&cursor=${id + 1}`)).items;
      const { flow, status, needs_you } = flowRun;
      if (status === wanted) return flowRun;
      const isUnderWay = ["running", "backlog"].includes(status) && Date.now() < deadline;
      assert(isUnderWay, `${flow} is ${status}: ${needs_you?.question}`);
      await sleep(everyMs);
    }
  }

  return {
    ...site,
    url,
    pid: child.pid,
    api,
    cli: (words, node = process.execPath) =>
      promisify(execFile)(node, [program, ...words], {
        env: { ...process.env, NEEDS_YOU_URL: url, NEEDS_YOU_TOKEN: site.token },
      }),
    until,
    /** Runs a flow to its end, and gives its id. */
    finish: async (flow, args) => (await until((await api("/flow-runs", { flow, args })).id, "done", 100)).id,
    async [Symbol.asyncDispose]() {
      child.kill();
      await closed;
    },
  };
}
