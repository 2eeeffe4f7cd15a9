import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { expect } from "@playwright/test";
import which from "which";
import { stringify } from "yaml";
import { type Script, scriptedAgent } from "../../test/agent-script.ts";

const program = join(import.meta.dirname, "../../bin/needs-you.js");

export type ServerOptions = {
  /** The project's flows by name, as YAML or as objects. */
  flows?: Record<string, string | object>;
  files?: Record<string, string>;
  /** Makes the project a git repository, with its files in one commit. */
  git?: boolean;
  /** What the default agent, `scripted`, does. */
  script?: Script;
  /** Laid over the default config.yaml. */
  settings?: object;
  env?: Record<string, string>;
  /** The only programs on the server's PATH, besides Node. */
  programs?: string[];
  args?: string[];
};

export type Server = Awaited<ReturnType<typeof startServer>>;

/** The built product, on a data folder and a project named `shop` that are its own. */
export async function startServer(options: ServerOptions = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "needs-you-e2e-")));
  const [dataDir, projectDir] = [join(root, "data"), join(root, "shop")];
  const agent = scriptedAgent(options.script ?? []);
  const env = { ...process.env, ...options.env };
  const cli = (...args: string[]) =>
    execFileSync(process.execPath, [program, ...args, "--data", dataDir], { env, encoding: "utf8" }).trim();

  function write(path: string, content: string | object) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof content === "string" ? content : stringify(content));
  }
  const writeFlow = (name: string, flow: string | object) =>
    write(join(projectDir, ".needs-you/flows", `${name}.yaml`), flow);

  write(join(dataDir, "config.yaml"), {
    agents: { scripted: { command: agent.command } },
    default_agent: "scripted",
    sandbox: "off",
    ...options.settings,
  });
  for (const [name, text] of Object.entries({ "README.md": "A shop\n", ...options.files }))
    write(join(projectDir, name), text);
  for (const [name, flow] of Object.entries(options.flows ?? {})) writeFlow(name, flow);
  if (options.programs) {
    env.PATH = join(root, "bin");
    mkdirSync(env.PATH);
    symlinkSync(process.execPath, join(env.PATH, "node"));
    for (const name of options.programs) symlinkSync(which.sync(name), join(env.PATH, name));
  }
  if (options.git) {
    const identity = "-c user.name=Test -c user.email=test@example.com -c commit.gpgSign=false";
    for (const command of ["init --initial-branch=main", "add --all", "commit --message=Start"])
      execFileSync("git", `${identity} ${command}`.split(" "), { cwd: projectDir, stdio: "pipe" });
  }

  async function serve(port: string) {
    const args = [
      "serve",
      "--port",
      port,
      "--data",
      dataDir,
      "--project",
      projectDir,
      ...(options.args ?? []),
    ];
    const child = spawn(process.execPath, [program, ...args], { env, stdio: ["ignore", "pipe", "inherit"] });
    const exited = once(child, "exit");
    let url = "";
    for await (const line of createInterface(child.stdout)) {
      url ||= /running at (\S+)/.exec(line)?.[1] ?? "";
      if (!line.includes("/api/auth/link/")) continue;
      child.stdout.resume();
      return { child, exited, url, link: line.trim() };
    }
    throw new Error("The server ended before it was ready. Has `npm run build` been run?");
  }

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

  async function stop(signal: NodeJS.Signals = "SIGTERM") {
    running.child.kill(signal);
    await running.exited;
  }

  return {
    url,
    dataDir,
    projectDir,
    agent,
    cli,
    writeFlow,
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
