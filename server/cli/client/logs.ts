import { once } from "node:events";
import type { Command } from "commander";
import { Refusal } from "../../errors.ts";
import type { HistoryItem } from "../../flow-runs/history.ts";
import type { LogChunk } from "../../flow-runs/read-log.ts";
import { entryText, type LogEntry, partOf } from "../../store/run-log/log-entry.ts";
import { idArgument, jsonOption, parseWhole } from "../options.ts";
import { note, plain, printJson } from "../output.ts";
import { get } from "./api.ts";
import { follow, readHistory } from "./follow.ts";

type Options = { step?: string; runId?: number; follow?: true; json?: true };

/** `after` is the last chunk that has been read. */
type Run = { run_id: number; step?: string; role?: string; after: number };

export function define(command: Command): void {
  command
    .addArgument(idArgument())
    .option("--step <id>", "only this step's runs")
    .option("--run-id <id>", "only this run", parseWhole)
    .option("-f, --follow", "keep printing until the flow run ends")
    .addOption(jsonOption())
    .action(showLogs);
}

async function showLogs(id: number, options: Options): Promise<void> {
  const open = new Map<number, Run>();
  const ended = new Set<number>();
  const items: object[] = [];
  const write = transcriptWriter();
  let found = false;

  function onEvent(event: HistoryItem): void {
    if (event.type === "run_ended") ended.add(event.run_id);
    if (event.type !== "run_started") return;
    const { run_id, step, role } = event;
    if ((options.step ?? step) !== step || (options.runId ?? run_id) !== run_id) return;
    open.set(run_id, { run_id, step, role, after: 0 });
    found = true;
  }

  async function drain(): Promise<void> {
    for (const run of open.values()) {
      const { after, ...about } = run;
      for await (const chunk of newChunks(id, run)) {
        if (options.json) items.push({ ...about, ...chunk });
        else for (const entry of chunk.entries) await write(run, entry);
      }
      if (ended.has(run.run_id)) open.delete(run.run_id);
    }
  }

  if (options.follow) await follow(id, onEvent, drain);
  else {
    for await (const event of readHistory(id)) onEvent(event);
    await drain();
  }
  if (!found && (options.step ?? options.runId) !== undefined) {
    throw new Refusal(
      "not_found",
      `Flow run ${id} has no such run. \`needs-you show ${id}\` lists its steps.`,
    );
  }
  if (options.json) printJson({ items });
  else if (!found) note(`No run of flow run ${id} has a log.`);
}

async function* newChunks(id: number, run: Run): AsyncGenerator<LogChunk> {
  for (;;) {
    const path = `/flow-runs/${id}/runs/${run.run_id}/log`;
    const { items } = await get<{ items: LogChunk[] }>(path, { after: run.after });
    if (items.length === 0) return;
    for (const chunk of items) {
      yield chunk;
      run.after = chunk.seq;
    }
  }
}

/** Writes entries as they come, under a heading for each run and each part of a transcript. */
function transcriptWriter() {
  let last = { run: -1, part: "output", atLineStart: true };
  return async (run: Run, entry: LogEntry): Promise<void> => {
    const part = partOf(entry);
    const isNew = run.run_id !== last.run;
    const headings = [
      isNew && `== ${run.role === "step" ? run.step : run.role} (run ${run.run_id})\n`,
      part !== (isNew ? "output" : last.part) && `-- ${part}\n`,
    ].filter(Boolean);
    const text = plain(
      (headings.length > 0 && !last.atLineStart ? "\n" : "") + headings.join("") + entryText(entry),
    );
    last = { run: run.run_id, part, atLineStart: text ? text.endsWith("\n") : last.atLineStart };
    if (!process.stdout.write(text)) await once(process.stdout, "drain").catch(() => process.exit());
  };
}
