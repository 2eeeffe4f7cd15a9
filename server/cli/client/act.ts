import type { Command } from "commander";
import { type Action, type ActionName, actions, describeAction } from "../../engine/actions.ts";
import { agreesToCard } from "../../engine/agrees-to-card.ts";
import { Refusal } from "../../errors.ts";
import type { FlowRunView, NeedsYou } from "../../flow-runs/views.ts";
import { idArgument, jsonOption, parseWhole } from "../options.ts";
import { brief, print, printJson } from "../output.ts";
import { declareFields, readFields } from "./action-syntax.ts";
import { get, post } from "./api.ts";
import { attachOption, upload } from "./attach.ts";
import { confirmAction, countWaits } from "./confirm.ts";
import { describeProposal, describeStatus } from "./describe.ts";

type Options = { waitId?: number; runId?: number; json?: true; attach?: string[] };

/** Defines `take`, or the action that the command is named after. */
export function define(command: Command): void {
  const name = command.name().replaceAll("-", "_") as ActionName | "take";
  command.addArgument(idArgument());
  if (name === "take")
    command.option(
      "--run-id <id>",
      "act only if this is still the current proposal (from `show`)",
      parseWhole,
    );
  else declareFields(command, name);
  if (name !== "take" && actions[name].takesFiles) command.addOption(attachOption());
  command
    .option("--wait-id <id>", "act only if this wait is still open (from `show`)", parseWhole)
    .addOption(jsonOption())
    .action(async (id: number) => {
      const options = command.opts<Options>();
      const { reply, did, wait } =
        name === "take" ? await take(id, options) : await act(id, name, readFields(command, name), options);
      if (options.json) return printJson(reply);
      if (wait) print(brief(wait.question, 200));
      print(`Done: ${did}.\n${describeStatus(reply)}`);
    });
}

async function act(id: number, name: ActionName, fields: object, { waitId, attach }: Options) {
  const wait = waitId === undefined && name !== "stop" ? await openWait(id) : undefined;
  const action = { ...fields, action: name } as Action;
  const did = describeAction(action);
  // An answer means what its question makes of it. A flow run's first question cannot be mistaken for an earlier one.
  if (wait && (agreesToCard(wait, action, true) || (name === "answer" && (await countWaits(id)).waits > 1)))
    await confirmAction(wait, did, `--wait-id ${wait.wait_id}`);
  const body = { ...fields, wait_id: waitId ?? wait?.wait_id, attachments: await upload(attach) };
  const reply = await post<FlowRunView>(`/flow-runs/${id}/${name.replace("_", "-")}`, body);
  return { reply, wait, did };
}

async function take(id: number, { waitId, runId }: Options) {
  const wait = await openWait(id);
  const { proposal } = wait;
  if (waitId !== undefined && waitId !== wait.wait_id) {
    throw new Refusal("wait_changed", `That card is no longer open. The flow run now waits at ${wait.step}.`);
  }
  if (!proposal) {
    const advice = wait.proposing ? "The Proposer is still working." : `See \`needs-you show ${id}\`.`;
    throw new Refusal("proposal_changed", `Flow run ${id} has no proposal to take. ${advice}`);
  }
  const isNamed = runId !== undefined || (waitId !== undefined && (await countWaits(id)).proposals === 1);
  if (!isNamed) await confirmAction(wait, describeProposal(proposal), `--run-id ${proposal.run_id}`);
  const reply = await post<FlowRunView>(`/flow-runs/${id}/take`, { run_id: runId ?? proposal.run_id });
  return { reply, wait, did: describeProposal(proposal) };
}

async function openWait(id: number): Promise<NeedsYou> {
  const flowRun = await get<FlowRunView>(`/flow-runs/${id}`);
  if (flowRun.needs_you) return flowRun.needs_you;
  throw new Refusal("wait_changed", `Nothing waits for you: ${describeStatus(flowRun)}.`);
}
