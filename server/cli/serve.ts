import { once } from "node:events";
import { statSync } from "node:fs";
import { createServer } from "node:net";
import { type Command, InvalidArgumentError } from "commander";
import { openApp } from "../app.ts";
import { createLoginLink } from "../auth/links.ts";
import { messageOf, Refusal } from "../errors.ts";
import { listen } from "../http/listen.ts";
import { builtPages, type Pages } from "../http/pages.ts";
import { findProject } from "../projects/projects.ts";
import { settingsReader } from "../settings/read-settings.ts";
import { lockDataFolder } from "../store/data-folder.ts";
import { dataOption, parseFolder, storePlace } from "./data-option.ts";
import { keepOpen } from "./keep-open.ts";

type Options = { project?: string; data: string; port: number; host: string; runner: boolean };

export function define(command: Command): void {
  command
    .option("--project <dir>", "the folder that flows work in (default: the current one)", parseFolder)
    .addOption(dataOption())
    .option("--port <n>", "the port to listen on; 0 picks a free one", parsePort, 4747)
    .option("--host <address>", "the address to listen on", parseHost, "127.0.0.1")
    .option("--no-runner", "run flows only when POST /api/worker is called")
    .action((options: Options) => serve(options, builtPages()));
}

/** Serves until a signal asks it to stop, then ends the process. */
export async function serve({ project, data, host, port, runner }: Options, pages: Pages): Promise<never> {
  // Opening the app resumes flow runs, so whatever can refuse the start comes before it.
  const projectDir = project ?? process.cwd();
  checkProject(projectDir);
  const place = storePlace(data);
  const lock = () => (place.databaseUrl ? undefined : lockDataFolder(data));
  let unlock = lock();
  settingsReader(data)();
  await checkAddress(host, port);

  let address: URL | undefined;
  return keepOpen(data, async (untilClosing) => {
    unlock ??= lock();
    const app = await openApp({ ...place, projectDir, projectAssumed: project === undefined, runner });
    try {
      // After a restore it keeps the port that it was given at first.
      const server = await listen(app, { host, port: port || Number(address?.port ?? 0), pages });
      if (!address) {
        // Made first, so that nothing can fail the start once it has been announced.
        const link = await createLoginLink(app);
        const { name, path } = await findProject(app);
        console.log(`Needs You is running at ${server.url}\nProject: ${name} (${path})`);
        console.log(`Sign in with this link, which works once:\n${link}`);
      }
      address = new URL(server.url);
      await untilClosing(app, { url: server.url });
      await server.close();
    } finally {
      await app.close();
      unlock?.();
      unlock = undefined;
    }
  });
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("A port is a whole number from 0 to 65535.");
}

function parseHost(text: string): string {
  // Node takes an empty host to mean every address.
  if (!text.trim()) throw new InvalidArgumentError("Name an address, such as 127.0.0.1.");
  return text.replace(/^\[(.*)\]$/, "$1");
}

function checkProject(folder: string): void {
  try {
    if (!statSync(folder).isDirectory()) throw new Error("it is not a folder");
  } catch (error) {
    const reason =
      (error as NodeJS.ErrnoException).code === "ENOENT" ? "it does not exist" : messageOf(error);
    throw new Refusal(
      "invalid",
      `Cannot use ${folder} as the project: ${reason}. Choose a folder with --project.`,
    );
  }
}

async function checkAddress(host: string, port: number): Promise<void> {
  const probe = createServer((socket) => socket.destroy());
  try {
    await once(probe.listen(port, host), "listening");
  } catch (error) {
    throw new Refusal(
      "unavailable",
      (error as NodeJS.ErrnoException).code === "EADDRINUSE"
        ? `Port ${port} on ${host} is already in use. Stop what uses it, or choose another with --port.`
        : `Cannot listen on ${host}, port ${port} (${messageOf(error)}). Check --host and --port.`,
    );
  }
  await once(probe.close(), "close");
}
