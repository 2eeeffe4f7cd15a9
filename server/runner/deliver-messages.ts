import type { Delivery, Messages } from "../agents/agent-task.ts";
import type { Message } from "../engine/state.ts";
import { quoteLines } from "../text/quoting.ts";
import { changedFiles } from "../workspace/changes.ts";
import { snapshot } from "../workspace/work/find-work.ts";
import { findWorkspace, isInGit } from "../workspace/workspace.ts";
import type { Held } from "./mailbox.ts";
import type { RunContext } from "./run-context.ts";
import { handToAgent } from "./step-attachments.ts";

const FILES_LISTED = 200;

/**
 * Hands a step's agent what people have written to it. Each message is claimed before it is sent and confirmed after.
 * If a crash comes in between, the next run sends it again, and says that it may be a repeat.
 */
export async function messagesFor(context: RunContext): Promise<Messages & { flush(): Promise<unknown> }> {
  const { core, flowRun, runId: run_id, live, report } = context;
  const { mailbox } = live;
  const { step, run } = flowRun.state;
  for (const head of await core.flowRuns.above(flowRun)) mailbox.update(head);
  const handed = new Set<number>();
  let recording: Promise<unknown> = Promise.resolve();
  const waiting = () =>
    mailbox.messages().filter(({ message }) => !message.delivered && !handed.has(message.id));

  async function record(type: `messages_${"taken" | "delivered" | "returned"}`, held: Held[]): Promise<void> {
    for (const [from, each] of Map.groupBy(held, ({ from }) => from)) {
      const child = from === flowRun.id ? undefined : flowRun.id;
      const ids = each.map(({ message }) => message.id);
      mailbox.update((await report(from, { type, run_id, ids, to: step, child })).flowRun);
    }
  }

  /** What this step was told in a conversation that is gone. */
  const toRepeat = () =>
    mailbox
      .messages()
      .filter(({ from, message }) => message.delivered === step && (from === flowRun.id || run?.resumes))
      .map(({ message }) => ({ ...message, since: undefined, again: undefined }));

  async function take({ newConversation = false } = {}): Promise<Delivery | undefined> {
    const repeated = newConversation ? toRepeat() : [];
    await record("messages_taken", waiting());
    const taken = waiting().filter(({ message }) => message.run === run_id);
    for (const { message } of taken) handed.add(message.id);
    const all = [...repeated, ...taken.map(({ message }) => message)];
    const parts = await Promise.all(all.map((message) => wordsFor(context, message)));
    const attached = await handToAgent(
      context,
      all.flatMap(({ attachments = [] }) => attachments),
    );
    const text = [...parts.flat(), ...attached.words].join("\n\n");
    const later = (type: "messages_delivered" | "messages_returned") => {
      recording = recording.then(() => record(type, taken)).catch(() => {});
    };
    const confirm = () => later("messages_delivered");
    if (!text) return void confirm();
    return {
      text,
      images: attached.images,
      confirm,
      putBack() {
        for (const { message } of taken) handed.delete(message.id);
      },
      retract: () => later("messages_returned"),
    };
  }

  return {
    take,
    async arrival(signal) {
      while (waiting().length === 0) await mailbox.changed(signal);
    },
    flush: () => recording,
  };
}

/** A message is a person's instruction, like an answer, so it is not quoted. */
async function wordsFor(
  context: RunContext,
  { text, attachments, by, since, again, followsUp }: Message,
): Promise<string[]> {
  const files = since ? await changesSince(context, since).catch(() => []) : [];
  if (!text && !(attachments && followsUp)) return files;
  const lead = followsUp
    ? "The work above has been done once already, and the files are as it left them. Do not start over: do what this follow-up asks, and report again."
    : "Follow it, even where it differs from your earlier instructions.";
  const doubt = again ? " It was being sent when you were interrupted, so you may have seen it already." : "";
  return [...files, `## Message from ${by}`, lead + doubt, text];
}

async function changesSince({ core, workspace: open }: RunContext, since: string): Promise<string[]> {
  const { flowRunId } = await open();
  const [workspace, now] = [await findWorkspace(core, flowRunId), await snapshot(core, flowRunId)];
  const files = isInGit(workspace) && now ? await changedFiles(core, workspace.snapshotDir, since, now) : [];
  if (files.length === 0) return [];
  const lines = files.slice(0, FILES_LISTED).map(({ status, path }) => `${status}: ${path}`);
  if (files.length > FILES_LISTED) lines.push(`and ${files.length - FILES_LISTED} more`);
  return [
    "## Files changed during the pause",
    "A person paused the work and took it over. Read these files again, and keep the changes to them.",
    quoteLines(lines.join("\n")),
  ];
}
