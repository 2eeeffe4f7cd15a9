import { constants } from "node:os";
import { type Command, InvalidArgumentError } from "commander";
import { messageOf, Refusal } from "../../errors.ts";
import type { FlowRunView } from "../../flow-runs/views.ts";
import { jsonOption, projectOption } from "../options.ts";
import { note, print, printJson, resultText } from "../output.ts";
import { stopSignals } from "../relaunch.ts";
import { get, pageOf, post, withRetries } from "./api.ts";
import { describeStatus } from "./describe.ts";
import { exitCodeOf, follow } from "./follow.ts";
import { chooseProject } from "./projects.ts";

const WITHDRAW_MS = 5000;

type Options = { options?: string[]; option?: string[]; project?: string; json?: true };

function parseOptions(text: string, earlier: string[] = []): string[] {
  const options = text.split(",").map((option) => option.trim());
  if (options.includes("")) throw new InvalidArgumentError("Give them as in yes,no.");
  return [...earlier, ...options];
}

export function define(command: Command): void {
  command
    .argument("<question...>", "the question")
    .option("--options <list>", "the allowed answers, such as yes,no", parseOptions)
    .option(
      "--option <text>",
      "an allowed answer, which may contain commas; repeat it for more",
      (text, all: string[] = []) => [...all, text],
    )
    .addOption(projectOption())
    .addOption(jsonOption())
    .action(async (words: string[], { options = [], option = [], project: named, json }: Options) => {
      const question = words.join(" ");
      if (!question.trim()) throw new Refusal("invalid", "The question is empty.");
      if (option.some((text) => !text.trim())) throw new Refusal("invalid", "An option is empty.");
      const all = [...options, ...option];
      const args = { question, options: all.length > 0 ? all : undefined };
      const { project } = await chooseProject(named);
      const starting = post<FlowRunView>("/flow-runs", { flow: "ask", args, project });
      withdrawOnSignal(starting);
      const { id } = await starting;
      note(`Waiting for an answer at ${pageOf(id)}`);
      await follow(id, () => {});
      const ended = await withRetries(() => get<FlowRunView>(`/flow-runs/${id}`));
      if (json) printJson(ended);
      else if (ended.status === "done") print(resultText(ended.result));
      if (ended.status !== "done") note(`There is no answer: ${describeStatus(ended)}.`);
      process.exitCode = exitCodeOf(ended.status);
    });
}

/** Nobody would receive the answer, so the card must not stay on the board. */
function withdrawOnSignal(starting: Promise<FlowRunView>): void {
  let withdrawing = false;
  async function withdraw(signal: (typeof stopSignals)[number]): Promise<void> {
    // A terminal and a wrapper such as npx may each send the signal.
    if (withdrawing) return;
    withdrawing = true;
    const exit = () => process.exit(128 + constants.signals[signal]);
    setTimeout(exit, 2 * WITHDRAW_MS);
    try {
      await post(`/flow-runs/${(await starting).id}/stop`, {}, { timeoutMs: WITHDRAW_MS });
      note("The card is withdrawn.");
    } catch (error) {
      note(`The card could not be withdrawn. ${messageOf(error)}`);
    }
    exit();
  }
  for (const signal of stopSignals) process.on(signal, () => void withdraw(signal));
}
