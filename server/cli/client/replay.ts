import { readFileSync } from "node:fs";
import type { Command } from "commander";
import { messageOf, Refusal } from "../../errors.ts";
import { decodeText } from "../../flows/yaml/text-file.ts";
import type { FlowRunReplay } from "../../improve/replay/replay-flow-runs.ts";
import { verdictWords } from "../../improve/replay/summary.ts";
import { jsonOption, parseWhole, projectOption } from "../options.ts";
import { indent, print, printJson } from "../output.ts";
import { post } from "./api.ts";
import { chooseProject } from "./projects.ts";

type Options = { own?: true; limit?: number; project?: string; json?: true };

export function define(command: Command): void {
  command
    .argument("<what>", "a flow run's number, or a flow's name for its last ended flow runs")
    .argument("[file]", "the version to replay against (default: the flow's file as it is now)")
    .option("--own", "replay a flow run against its own copy of the flow")
    .option("--limit <n>", "how many of a flow's flow runs (default: 10)", parseWhole)
    .addOption(projectOption())
    .addOption(jsonOption())
    .addHelpText("after", "\nExits with 1 if a successful flow run would now fail or wait more.")
    .action(async (what: string, file: string | undefined, options: Options) => {
      const reply = await request(what, file === undefined ? undefined : read(file), options);
      if (options.json) printJson(reply);
      else print([...reply.items.map(describe), reply.summary].join("\n"));
      if (reply.items.some(({ verdict }) => verdict === "worse")) process.exitCode = 1;
    });
}

async function request(what: string, source: string | undefined, { own, limit, project: named }: Options) {
  type Reply = { summary: string; items: FlowRunReplay[] };
  if (/^#?\d+$/.test(what)) return post<Reply>(`/flow-runs/${what.replace("#", "")}/replay`, { source, own });
  if (own) throw new Refusal("invalid", "--own goes with a flow run's number, and not with a flow's name.");
  const { project } = await chooseProject(named);
  return post<Reply>(`/flows/${encodeURIComponent(what)}/replay`, { source, limit, project });
}

function read(file: string): string {
  try {
    return decodeText(readFileSync(file));
  } catch (error) {
    throw new Refusal("invalid", `${file} cannot be read: ${messageOf(error)}`);
  }
}

function describe({ flow_run_id, verdict, differences, caveats }: FlowRunReplay): string {
  const lines = [
    ...differences.map(({ kind, message }) => `${kind}: ${message}`),
    ...caveats.map(({ message }) => `note: ${message}`),
  ];
  return [`#${flow_run_id} ${verdictWords[verdict]}`, ...lines.map(indent)].join("\n");
}
