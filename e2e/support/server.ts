import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect } from "@playwright/test";
import which from "which";
import { runProgram, spawnServe } from "../../test/serve.ts";
import { type SiteOptions, writeSite } from "../../test/site.ts";

export type ServerOptions = SiteOptions & {
  env?: Record<string, string>;
  /** The only programs on the server's PATH, besides Node. */
  programs?: string[];
  args?: string[];
};

export type Server = Awaited<ReturnType<typeof startServer>>;

function pathWith(programs: string[], folder: string) {
  mkdirSync(folder);
  symlinkSync(process.execPath, join(folder, "node"));
  for (const name of programs) symlinkSync(which.sync(name), join(folder, name));
  return folder;
}

/** The built product, on a data folder and a project named `shop` that are its own. */
export async function startServer(options: ServerOptions = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "needs-you-e2e-")));
  const site = writeSite({ dataDir: join(root, "data"), projectDir: join(root, "shop") }, options);
  const env = {
    ...options.env,
    ...(options.programs && { PATH: pathWith(options.programs, join(root, "bin")) }),
  };
  const data = ["--data", site.dataDir];
  const cli = (...args: string[]) => runProgram([...args, ...data], env);
  const serve = (port: string) =>
    spawnServe(["--port", port, ...data, "--project", site.projectDir, ...(options.args ?? [])], env);

  let running = await serve("0");
  const { url } = running;
  let unusedLink: string | undefined = running.link;
  let token: string | undefined;

  /** The REST API as `owner`: a GET, or with a body a POST. It throws on a refusal. */
  async function api(path: string, body?: object) {
    token ??= cli("token", "create");
    const reply = await fetch(`${url}/api${path}`, {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: JSON.stringify(body),
    });
    if (!reply.ok) throw new Error(`${path} gave ${reply.status}: ${await reply.text()}`);
    return reply.json();
  }

  /** Waits until the flow run has these fields, and gives it. */
  async function until(id: number, fields: Record<string, unknown>) {
    await expect.poll(() => api(`/flow-runs/${id}`), { intervals: [50] }).toMatchObject(fields);
    return api(`/flow-runs/${id}`);
  }

  const stop = (signal?: NodeJS.Signals) => running.stop(signal);

  return {
    url,
    ...site,
    cli,
    api,
    until,
    stop,
    start: async (flow: string, args?: object): Promise<number> =>
      (await api("/flow-runs", { flow, args })).id,
    loginLink() {
      const link = unusedLink ?? cli("login");
      unusedLink = undefined;
      return link;
    },
    /** After `stop`, at the same address. */
    async restart() {
      running = await serve(new URL(url).port);
    },
    async close() {
      await stop();
      rmSync(root, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
