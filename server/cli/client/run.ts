import type { Command } from "commander";
import { type ActionName, actions } from "../../engine/actions.ts";
import { Refusal } from "../../errors.ts";
import type { HistoryItem } from "../../flow-runs/history.ts";
import type { FlowRunView } from "../../flow-runs/views.ts";
import { parseFlowWords } from "../../flows/flow-command.ts";
import { jsonOption, parseIds, projectOption } from "../options.ts";
import { brief, indent, note, print, printJson, resultText } from "../output.ts";
import { get, pageOf, post, withRetries } from "./api.ts";
import { attachOption, upload } from "./attach.ts";
import { cardText, describeStatus, nameOf } from "./describe.ts";
import { readFlows } from "./flows.ts";
import { exitCodeOf, follow } from "./follow.ts";
import { chooseProject } from "./projects.ts";
import { waitsUnder } from "./waits-under.ts";

type Fields = { base?: string; attach?: string[]; title?: string; hold?: true; after?: number[] };
type Options = Fields & { project?: string; wait?: true; json?: true };

export function define(command: Command): void {
  command
    .argument("<flow>", "a flow's name, or a unique prefix")
    .argument("[arguments...]", "each as key=value")
    .option("--wait", "show progress, print the result, and exit with 0 (done), 1 (failed) or 2 (stopped)")
    .option("--base <ref>", "the branch, tag or commit to start from (default: the checkout's branch)")
    .option("--title <text>", "what to call it (default: the first line of its main argument)")
    .option("--hold", "keep it in the backlog until `needs-you backlog start`")
    .option("--after <ids>", "the flow runs to wait for and to build on, such as 3,4", parseIds)
    .addOption(attachOption())
    .addOption(projectOption())
    .addOption(jsonOption())
    .action(async (name: string, pairs: string[], { project: named, wait, json, ...fields }: Options) => {
      const { project, where } = await chooseProject(named);
      const started = await start([name, ...pairs], project, where, fields);
      const what = started.backlog ? `Added ${nameOf(started)} to the backlog` : `Started ${nameOf(started)}`;
      const news = `${what}${where}: ${pageOf(started.id)}`;
      if (!wait) return json ? printJson(started) : print(news);
      note(news);
      const ended = await showProgress(started.id);
      note(describeStatus(ended));
      if (json) printJson(ended);
      else if (ended.status === "done" && ended.result !== null) print(resultText(ended.result));
      process.exitCode = exitCodeOf(ended.status);
    });
}

async function start(
  words: string[],
  project: string | undefined,
  where: string,
  { attach, ...fields }: Fields,
): Promise<FlowRunView> {
  const { items } = await readFlows(project);
  const { flow, args, problems, missing } = parseFlowWords(words, items);
  const wrong = [...problems, ...missing.map((name) => `${name} is required; add ${name}=…`)];
  // A broken file declares no arguments, so its own errors, which the server gives, are the ones to show.
  const broken = items.some(({ name, errors }) => name === flow && errors.length > 0);
  if (!flow && where) wrong.push(`Those are the flows${where}. Name another project with --project.`);
  if (wrong.length > 0 && !broken) throw new Refusal("invalid", wrong.join("\n"));
  return post("/flow-runs", { flow, args, project, ...fields, attachments: await upload(attach) });
}

async function showProgress(id: number): Promise<FlowRunView> {
  const readWaits = waitsUnder(id);
  const shown = new Set<number>();
  const onEvent = (event: HistoryItem) => {
    const line = describeEvent(event);
    if (line) note(line);
  };
  await follow(id, onEvent, async () => {
    for (const waiting of await readWaits()) {
      const wait = waiting.needs_you;
      if (!wait || shown.has(wait.wait_id)) continue;
      shown.add(wait.wait_id);
      note(`${describeStatus(waiting)}\n${indent(cardText(waiting.id, wait))}`);
    }
  });
  return withRetries(() => get(`/flow-runs/${id}`));
}

function describeEvent(event: HistoryItem): string | undefined {
  switch (event.type) {
    case "run_started":
      return event.role === "step" ? `${event.step}: started` : undefined;
    case "run_ended":
      if (event.role !== "step" || event.outcome === "question") return undefined;
      return `${event.step}: ${event.outcome === "failed" ? `failed: ${brief(event.error, 200)}` : "done"}`;
    case "set_up_started":
      return "Setting up the workspace";
    case "budget_spent":
      return event.shared ? `${event.step}: waits. ${event.question}` : undefined;
    case "run_waits":
      return `${event.step}: ${brief(event.waiting.reason, 200)}`;
    case "run_paused":
      return `${event.step}: paused: ${brief(event.reason, 200)}`;
    case "decision":
      return event.next ? `The Orchestrator chose ${brief(event.next)}` : undefined;
    case "proposal":
      return `Proposal (run ${event.run_id}): ${event.action}. ${brief(event.proposal, 200)}`;
    case "progress":
      return `${event.step}: ${brief(event.message, 200)}`;
    case "message":
      return `${event.actor} sent a message: ${brief(event.text, 200)}`;
    case "warning":
      return `Warning: ${brief(event.message, 200)}`;
    default:
      return event.type in actions ? `${event.actor} ${actions[event.type as ActionName].done}` : undefined;
  }
}
