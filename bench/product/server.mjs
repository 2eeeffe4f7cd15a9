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

  /** The REST API: a GET, or with a body a POST. */
  async function api(path, body) {
    const reply = await fetch(`${url}/api${path}`, {
      method: body ? "POST" : "GET",
      headers: {
        authorization: `Bearer ${site.token}`,
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
      },
      body: JSON.stringify(body),
    });
    const text = await reply.text();
    assert(reply.ok, `${path} gave ${reply.status}: ${text}`);
    return JSON.parse(text);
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
    /** Runs a flow to its end, and gives its id. It asks in a way that reads no results. */
    async finish(flow, args) {
      const { id } = await api("/flow-runs", { flow, args });
      const deadline = Date.now() + SETTLE_LIMIT_MS;
      for (;;) {
        const [{ status, needs_you }] = (await api(`/flow-runs?limit=1&cursor=${id + 1}`)).items;
        if (status === "done") return id;
        assert(status === "running" && Date.now() < deadline, `${flow} is ${status}: ${needs_you?.question}`);
        await sleep(100);
      }
    },
    async [Symbol.asyncDispose]() {
      child.kill();
      await closed;
    },
  };
}
