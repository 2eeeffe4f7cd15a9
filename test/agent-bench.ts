import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pino } from "pino";
import { onTestFinished } from "vitest";
import { z } from "zod";
import { runAgent } from "../server/agents/run-agent.ts";
import { credentialsIn } from "../server/settings/credentials.ts";
import { settingsSchema } from "../server/settings/settings.ts";
import { openDatabase } from "../server/store/open-database.ts";
import { Mask } from "../server/text/mask.ts";
import { type Script, scriptedAgent, testAccess } from "./agent-script.ts";
import { freshDatabase } from "./database.ts";

export function temporaryFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "needs-you-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

/** A store and a workspace, in which to call runAgent as the runner does. Runs belong to one flow run. */
export async function agentBench(settings: object) {
  const place = await freshDatabase();
  const cwd = temporaryFolder();
  const store = {
    db: await openDatabase(place),
    dataDir: place.dataDir,
    settings: () => settingsSchema.parse({ access: testAccess(), ...settings }),
    logger: pino({ level: "silent" }),
  };
  onTestFinished(() => store.db.close());
  let lastRunId = 0;

  /** `allow` answers each permission card. */
  function start({ allow = () => true, ...fields } = {}) {
    const stopper = new AbortController();
    const seen = { log: [], warnings: [], usages: [], cards: [] };
    const task = {
      agent: undefined,
      flowRunId: 1,
      runId: ++lastRunId,
      cwd,
      mask: new Mask(credentialsIn(settings)),
      demo: false,
      prompt: "Do the work",
      reportSchema: z.toJSONSchema(z.object({ result: z.unknown(), question: z.string() }).partial()),
      checkReport: (raw) =>
        raw?.result || raw?.question ? { report: raw } : { problem: "It needs a result." },
      adviser: false,
      permissions: "ask",
      context: "shared",
      sessionRules: [],
      resumed: false,
      signal: stopper.signal,
      log: (entry) => seen.log.push(entry),
      warn: (warning) => seen.warnings.push(warning),
      onUsage: (usage) => seen.usages.push(usage),
      async askPermission(request) {
        seen.cards.push(request);
        return allow(request);
      },
      ...fields,
    };
    const ended = runAgent(store, task);
    onTestFinished(async () => {
      stopper.abort();
      await ended;
    });
    return { ...seen, runId: task.runId, ended, stop: () => stopper.abort() };
  }

  async function run(fields = {}) {
    const started = start(fields);
    const outcome = await started.ended;
    return { ...started, outcome, usage: started.usages.at(-1) };
  }

  /** Forgets all but what is on disk, as a restart of the server does. */
  async function restart() {
    await store.db.close();
    store.db = await openDatabase(place);
  }

  return { store, cwd, start, run, restart };
}

/** A bench whose only agent, `mine`, follows a script. */
export async function scriptedBench(script: Script) {
  const agent = scriptedAgent(script);
  return { agent, ...(await agentBench({ agents: { mine: { command: agent.command } } })) };
}

export const done = { report: { result: "done" } };
export const reportedDone = { type: "report", report: { result: "done" }, repairs: 0 };
