import { type Attachment, hasEnded } from "@/server/engine/state.ts";
import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import { hasNotBegun } from "../backlog/has-not-begun";
import { draftName, flowFileIn, flowRunIdIn, mayLosePlace } from "../client/draft-name";
import type { Arrived, Drafts, Sending } from "../client/draft-store";
import { type Comment, reviewText } from "../diff/comments";

/** A draft whose place has gone. With `stillWorks`, a field that shows it can still send it. */
export type Unsent = { name: string; flowRun: FlowRunSummary | null; why: string; stillWorks?: boolean };

export type Server = {
  arrived: Arrived;
  read(id: number): Promise<FlowRunSummary | null>;
  readFlow(file: { project: number; scope: "project" | "global"; name: string }): Promise<unknown>;
};

/** A draft's files, and its text once that was edited after it was handed back, are stored beside it. */
const parts = (name: string) => [name, `${name}:files`, `${name}:text`];

/** The last two are of a review that an earlier version stored. */
type Value = { fields?: Record<string, string>; source?: string; remark?: string; comments?: Comment[] };

function asText(value: string | Comment[] | Value | null): string {
  if (!value || typeof value === "string") return value ?? "";
  if (Array.isArray(value)) return reviewText("", value);
  if (value.source !== undefined) return value.source;
  if (value.comments) return reviewText(value.remark ?? "", value.comments);
  return Object.values(value.fields ?? {})
    .filter(Boolean)
    .join("\n\n");
}

export function contentOf(drafts: Drafts, name: string) {
  const texts = [drafts.get<string>(`${name}:text`), asText(drafts.get(name))];
  return {
    text: texts.filter(Boolean).join("\n\n"),
    files: drafts.get<Attachment[]>(`${name}:files`) ?? [],
    drafts: Object.fromEntries(parts(name).map((part) => [part, drafts.get(part)])),
  };
}

export function editUnsent(drafts: Drafts, name: string, text: string): void {
  drafts.set(`${name}:text`, text);
  drafts.set(name, null);
}

export function discard(drafts: Drafts, name: string): void {
  for (const part of parts(name)) drafts.set(part, null);
}

type Gone = Omit<Unsent, "name">;

async function whyFileGone(name: string, server: Server): Promise<Gone | null> {
  const [project, scope, flow = ""] = flowFileIn(name) ?? [];
  const file = await server.readFlow({ project: Number(project), scope: scope as "project", name: flow });
  return file ? null : { flowRun: null, why: `The flow ${flow} was removed.`, stillWorks: true };
}

function whyUnsent(name: string, flowRun: FlowRunSummary | null): Gone | null {
  const kind = name.slice(0, name.indexOf(":")) as Parameters<typeof draftName>[0];
  if (!flowRun || !name.includes(flowRun.started_at)) return { flowRun: null, why: "Its card is gone." };
  if (kind === "wait")
    return name === draftName(kind, flowRun) ? null : { flowRun, why: "The card was settled without it." };
  if (kind === "edit")
    return hasNotBegun(flowRun)
      ? null
      : { flowRun, why: "This edit was not saved, and the flow run has begun.", stillWorks: true };
  if (kind !== "message" && kind !== "comments")
    return { flowRun, why: "It was kept from an earlier version." };
  // A message to an ended flow run starts a follow-up.
  return hasEnded(flowRun)
    ? { flowRun, why: "The flow run has ended.", stillWorks: flowRun.message_effect !== null }
    : null;
}

/** Finds the drafts to hand back, and says which requests arrived although their reply did not. */
export async function findUnsent(drafts: Drafts, server: Server, onArrived: (done: string) => void) {
  const isSending = (name: string) => name.startsWith("sending:");
  const own = drafts.names().filter((name) => mayLosePlace(name) && !isSending(name));
  const places = await Promise.all(
    [...new Set(own.map((name) => name.replace(/:(files|text)$/, "")))].map(async (name) => {
      if (flowFileIn(name)) return { name, flowRun: null, gone: await whyFileGone(name, server) };
      const flowRun = await server.read(flowRunIdIn(name));
      return { name, flowRun, gone: whyUnsent(name, flowRun) };
    }),
  );

  // Asked after the flow runs were read, so that an answer which settled a card is never called unsent.
  for (const name of drafts.names().filter(isSending)) {
    const arrived = await server.arrived({ id: flowRunIdIn(name), key: name.split(":")[2] ?? "" });
    const sending = drafts.get<Sending>(name);
    if (!sending) continue;
    if (arrived && !drafts.awaited.has(name)) onArrived(sending.done);
    if (arrived || !Object.keys(sending.drafts).some((draft) => drafts.get(draft))) drafts.confirm(name);
  }

  return places.flatMap(({ name, flowRun, gone }): Unsent[] => {
    if (drafts.get(`${name}:text`) !== null)
      return [{ name, flowRun, why: "Its field closed while you typed.", ...gone, stillWorks: false }];
    if (!gone) return [];
    const { text, files } = contentOf(drafts, name);
    if (!text.trim() && files.length === 0 && !gone.stillWorks) discard(drafts, name);
    return text.trim() || files.length > 0 || gone.stillWorks ? [{ name, ...gone }] : [];
  });
}
