import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { openApp } from "../server/app.ts";
import { createOwnerToken } from "../server/auth/tokens.ts";
import { listen } from "../server/http/listen.ts";
import { freshDatabase } from "./database.ts";
import { tempFolder } from "./git.ts";
import { runProgram, spawnServe } from "./serve.ts";
import { type SiteOptions, writeSite } from "./site.ts";

async function newSite(options: SiteOptions) {
  const { dataDir, url: databaseUrl } = await freshDatabase();
  const projectDir = join(tempFolder(), "shop");
  const lines = (name: string) =>
    existsSync(join(projectDir, name))
      ? readFileSync(join(projectDir, name), "utf8").split("\n").slice(0, -1)
      : [];
  /** `lines` reads a file of the project's that commands append to. */
  return { ...writeSite({ dataDir, projectDir }, options), databaseUrl, lines };
}

/** The REST API with one token. */
export function restClient(url: string, token: string) {
  /** A GET, or with a body a POST. */
  async function send(path: string, body?: object, headers = {}, method = body ? "POST" : "GET") {
    const reply = await fetch(`${url}/api${path}`, {
      method,
      headers: {
        authorization: `Bearer ${token}`,
        "content-type": "application/json",
        connection: "close",
        ...headers,
      },
      body: JSON.stringify(body),
    });
    return { status: reply.status, body: await reply.json() };
  }
  async function api(path: string, body?: object) {
    const reply = await send(path, body);
    if (reply.status !== 200) throw new Error(`${path} gave ${reply.status}: ${JSON.stringify(reply.body)}`);
    return reply.body;
  }
  const get = (id: number) => api(`/flow-runs/${id}`);

  /** Waits until the flow run has these fields, and gives it. */
  async function until(id: number, fields: object) {
    let flowRun = await get(id);
    const read = async () => {
      flowRun = await get(id);
      return flowRun;
    };
    await expect.poll(read).toMatchObject(fields);
    return flowRun;
  }

  return {
    url,
    token,
    send,
    api,
    get,
    until,
    start: async (flow: string, args?: object): Promise<number> =>
      (await api("/flow-runs", { flow, args })).id,
    /** Waits for a wait with these fields, and gives its `needs_you`. */
    waitAt: async (id: number, fields: object = {}) =>
      (await until(id, { status: "waiting", needs_you: fields })).needs_you,
    /** Takes an action, such as `more-runs`, on the open wait. */
    act: async (id: number, action: string, fields = {}) =>
      api(`/flow-runs/${id}/${action}`, {
        wait_id: (await until(id, { status: "waiting" })).needs_you.wait_id,
        ...fields,
      }),
    history: async (id: number, type?: string) =>
      (await api(`/flow-runs/${id}/history?limit=1000`)).items.filter(
        (event) => !type || event.type === type,
      ),
  };
}

/** The product less its pages, inside the test's process, on a fresh database and a project named `shop`. */
export async function startServer(options: SiteOptions & { runner?: boolean } = {}) {
  const site = await newSite(options);
  const app = await openApp({ ...site, runner: options.runner ?? true });
  const server = await listen(app, { host: "127.0.0.1", port: 0 });
  onTestFinished(async () => {
    await server.close();
    await app.close();
  });
  return { ...site, ...restClient(server.url, await createOwnerToken(app, "admin")), app };
}

/** The same as a process of its own, which a test can kill and start again at the same address. */
export async function spawnServer(options: SiteOptions & { env?: object } = {}) {
  const site = await newSite(options);
  const env = { DATABASE_URL: site.databaseUrl ?? "", ...options.env };
  const serve = (port: string) =>
    spawnServe(["--data", site.dataDir, "--project", site.projectDir, "--port", port], env);
  let running = await serve("0");
  onTestFinished(() => running.stop());
  return {
    ...site,
    ...restClient(running.url, runProgram(["token", "create", "--data", site.dataDir], env)),
    pid: () => running.child.pid,
    kill: (signal: NodeJS.Signals = "SIGKILL") => running.stop(signal),
    async restart() {
      running = await serve(new URL(running.url).port);
    },
  };
}
