import { stringify } from "yaml";
import type { Actor } from "../../engine/events.ts";
import { beginFlowRun } from "../../flow-runs/start-flow-run.ts";
import { validFlow } from "../../flows/catalog.ts";
import { parseFlow } from "../../flows/parse-flow.ts";
import type { Core } from "../../store/core.ts";
import type { Schedule } from "../../store/generated/sqlite/client.ts";
import { shorten } from "../../text/shorten.ts";

/** No file can have this name. */
const name = "broken schedule";

const source = stringify({
  description: "Tell the team that a schedule could not start its flow",
  args: { question: { type: "string", required: true } },
  workspace: "project",
  steps: { fix: { ask: "{{ args.question }}", options: ["seen"] } },
});

/** A slot that fails has no flow run to wait in, and nobody is there to hear of it, so it gets a card of its own. */
export async function raiseFailureCard(
  core: Core,
  schedule: Schedule,
  reason: string,
  actor: Actor,
  key: string,
) {
  const question = [
    `The schedule “${schedule.name}” could not start ${schedule.flow}.`,
    shorten(reason, 2000),
    "It will try again at each scheduled time, without another card. Fix the flow, or the schedule on the Schedules page.",
  ].join("\n\n");
  const runnable = { name, source, flow: validFlow({ ...parseFlow(source), path: name }) };
  await beginFlowRun(
    core,
    { projectId: schedule.projectId, runnable, input: { args: { question } }, key },
    actor,
  );
}
