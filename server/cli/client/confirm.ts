import { createInterface } from "node:readline/promises";
import { Refusal } from "../../errors.ts";
import type { NeedsYou } from "../../flow-runs/views.ts";
import { note } from "../output.ts";
import { describeWait } from "./describe.ts";
import { readHistory } from "./follow.ts";

/** How many waits the flow run has had, and how many proposals the last one has had. */
export async function countWaits(id: number) {
  const counts = { waits: 0, proposals: 0 };
  for await (const { type } of readHistory(id)) {
    if (type === "wait") Object.assign(counts, { waits: counts.waits + 1, proposals: 0 });
    if (type === "proposal") counts.proposals++;
  }
  return counts;
}

/** Shows the whole card, and asks. A script cannot be asked, so it is told to give `option`. */
export async function confirmAction(wait: NeedsYou, effect: string, option: string): Promise<void> {
  note(describeWait(wait));
  const inScript = `Nothing was done, since this may not be the card that you read. To ${effect}, add ${option}.`;
  await confirm(inScript, `This will ${effect}.`);
}

/** Throws unless the person says yes. Without a terminal to ask in, it throws `inScript`. */
export async function confirm(inScript: string, lead?: string): Promise<void> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) throw new Refusal("invalid", inScript);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  if (lead) note(lead);
  const reply = await terminal.question("Go on? [y/N] ").catch(() => "");
  terminal.close();
  if (!/^y(es)?$/i.test(reply.trim())) throw new Refusal("invalid", "Nothing was done.");
}
