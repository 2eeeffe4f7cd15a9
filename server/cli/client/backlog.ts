import { readFile } from "node:fs/promises";
import { text as readText } from "node:stream/consumers";
import { type Command, InvalidArgumentError } from "commander";
import { Refusal } from "../../errors.ts";
import type { Skipped } from "../../flow-runs/backlog/import-issues.ts";
import type { FlowRunSummary } from "../../flow-runs/views.ts";
import { parseFlowWords } from "../../flows/flow-command.ts";
import { counted } from "../../text/counted.ts";
import { nextTimeOfDay } from "../../text/time-of-day.ts";
import { idArgument, jsonOption, parseIds, parseWhole, projectOption } from "../options.ts";
import { brief, note, print, printJson, table } from "../output.ts";
import { get, patch, post } from "./api.ts";
import { describeStatus } from "./describe.ts";
import { describePlace } from "./describe-place.ts";
import { readFlows } from "./flows.ts";
import { chooseProject } from "./projects.ts";

type Options = { json?: true; project?: string; flow: string };
type Listed = { items: FlowRunSummary[]; skipped?: Skipped[]; more?: boolean };

function parseTime(text: string): string {
  const at = nextTimeOfDay(text) ?? (/^\d{4}-\d\d-\d\d[T ]\d/.test(text) ? new Date(text) : undefined);
  if (at && !Number.isNaN(at.getTime())) return at.toISOString();
  throw new InvalidArgumentError("It must be a time such as 22:00 or 2030-01-31T22:00.");
}

export function define(command: Command): void {
  const subcommand = (name: string, description: string, isDefault = false) =>
    command.command(name, { isDefault }).description(description).addOption(jsonOption());
  const filling = (each: Command) =>
    each
      .argument("[arguments...]", "the flow's other arguments, each as key=value")
      .option("--flow <name>", "the flow that each ticket runs", "ticket")
      .addOption(projectOption());

  subcommand("list", "list the backlog in its order", true)
    .option("--project <name>", "only those of this project")
    .action(async ({ project, json }: Options) => printList(await get("/backlog", { project }), json));

  filling(
    subcommand("add", "add a ticket for each line of a list").argument(
      "<file>",
      "the list, or - for standard input",
    ),
  )
    .option("--in-order", "put each ticket after the one above it")
    .action(async (file: string, pairs: string[], options: Options & { inOrder?: true }) => {
      const text = await (file === "-" ? readText(process.stdin) : readFile(file, "utf8")).catch(() => {
        throw new Refusal(
          "invalid",
          `${file} is not a file that can be read. Give - to read standard input.`,
        );
      });
      const body = { ...(await targetOf(pairs, options)), text, in_order: options.inOrder };
      printList(await post("/backlog", body), options.json);
    });

  filling(
    subcommand("import", "add the forge's open issues that have a label").argument("<label>", "the label"),
  ).action(async (label: string, pairs: string[], options: Options) =>
    printList(await post("/backlog/import", { ...(await targetOf(pairs, options)), label }), options.json),
  );

  subcommand("start", "start a held flow run, or all of them with --all")
    .addArgument(idArgument().argOptional())
    .option("--all", "all that are held")
    .option("--project <name>", "with --all, only those of this project")
    .option("--at <time>", "when to start, such as 22:00 (default: now)", parseTime)
    .action(
      async (id: number | undefined, { all, project, at, json }: Options & { all?: true; at?: string }) => {
        if ((id === undefined) === !all)
          throw new Refusal("invalid", "Give either a flow run's number or --all.");
        if (!all) return printOne(await post(`/flow-runs/${id}/start`, { at }), json);
        const reply = await post<{ ids: number[] }>("/backlog/start", { project, at });
        const count = counted(reply.ids.length, "flow run");
        if (json) printJson(reply);
        else print(at ? `${count} will start at ${new Date(at).toLocaleString()}` : `Released ${count}`);
      },
    );

  subcommand("hold", "keep a flow run in the backlog until it is started")
    .addArgument(idArgument())
    .action(async (id: number, { json }: Options) => printOne(await post(`/flow-runs/${id}/hold`, {}), json));

  subcommand("move", "change a flow run's place")
    .addArgument(idArgument())
    .option("--before <id>", "the flow run to put it before (default: put it last)", parseWhole)
    .action(async (id: number, { before = null, json }: Options & { before?: number | null }) =>
      printOne(await post(`/flow-runs/${id}/move`, { before }), json),
    );

  subcommand("edit", "change a flow run's title, arguments or prerequisites")
    .addArgument(idArgument())
    .argument("[arguments...]", "each as key=value")
    .option("--title <text>", 'its title; "" for the default')
    .option("--after <ids>", 'all its prerequisites, such as 3,4; "" for none', parseIds)
    .action(async (id: number, pairs: string[], options: Options & { title?: string; after?: number[] }) => {
      const { title, after, json } = options;
      const { flow, project_id } = await get<FlowRunSummary>(`/flow-runs/${id}`);
      const args = pairs.length > 0 ? (await readPairs(flow, pairs, String(project_id))).args : undefined;
      printOne(await patch(`/flow-runs/${id}`, { title: title === "" ? null : title, after, args }), json);
    });
}

async function targetOf(pairs: string[], options: Options) {
  const { project } = await chooseProject(options.project);
  return { project, ...(await readPairs(options.flow, pairs, project)) };
}

async function readPairs(name: string, pairs: string[], project: string | undefined) {
  const { flow, args, problems } = parseFlowWords([name, ...pairs], (await readFlows(project)).items);
  if (problems.length > 0) throw new Refusal("invalid", problems.join("\n"));
  const given = Object.entries(args).filter(([key]) => pairs.some((pair) => pair.split("=", 1)[0] === key));
  return { flow, args: Object.fromEntries(given) };
}

function printOne(flowRun: FlowRunSummary, json?: true): void {
  if (json) printJson(flowRun);
  else print(describeStatus(flowRun));
}

function printList(listed: Listed, json?: true): void {
  if (json) printJson(listed);
  else printTable(listed);
}

function printTable(listed: Listed): void {
  const rows = listed.items.map(({ id, flow, title, backlog, status }) => [
    String(id),
    flow,
    brief(title),
    backlog ? describePlace(backlog) : status,
  ]);
  if (rows.length > 0) print(table([["ID", "FLOW", "TITLE", "STATUS"], ...rows]));
  else note(listed.skipped ? "No issue was added." : "The backlog is empty.");
  if (listed.more) note("There are more. Choose a project with --project.");
  for (const { number, reason } of listed.skipped ?? [])
    note(`Issue ${number} was left out. ${brief(reason, 200)}`);
}
