import { handOver, openAttachmentFolders } from "../attachments/attachment-files.ts";
import { readScreenshots } from "../attachments/read-screenshots.ts";
import type { Attachment } from "../engine/state.ts";
import { boundaryOf } from "../processes/boundary.ts";
import { topIdOf } from "../store/flow-run.ts";
import type { RunContext } from "./run-context.ts";

/** A flow run shares them with its children. */
export const foldersOf = ({ core, flowRun }: RunContext) => openAttachmentFolders(core, topIdOf(flowRun));

export const handToAgent = (context: RunContext, attachments: Attachment[] = []) =>
  handOver(context.core, foldersOf(context).given, attachments);

/** The attachments that the flow run, or the one at the top, was started with. */
export async function attachedAtStart(context: RunContext) {
  const { core, flowRun } = context;
  const [topId] = flowRun.ancestors;
  const top = topId === undefined ? flowRun : await core.flowRuns.head(topId);
  return handToAgent(context, top.state.attachments);
}

export async function screenshotsIn(context: RunContext, paths: string[]) {
  const { core, project, live } = context;
  const { path, kind, files } = await context.workspace();
  const limits = await context.sandbox.limits(project, kind);
  const boundary = boundaryOf(core, ...limits, files, { read: Object.values(foldersOf(context)) });
  return readScreenshots(core, boundary, { cwd: path, signal: live.signal }, paths);
}
