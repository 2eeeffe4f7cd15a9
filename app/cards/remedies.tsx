import { useQuery } from "@tanstack/react-query";
import { findStep } from "@/server/flows/find-step.ts";
import { FLOW_NAME } from "@/server/flows/flow-name.ts";
import { trpc } from "../client/api";
import { NoAgent } from "../first-run/no-agent";
import { useAgents } from "../first-run/use-agents";
import { RunAgainFromStep } from "../launcher/run-again-from-step";
import { takesAnswer } from "./action-draft";
import type { Waiting } from "./waiting";

/** After a failure, says what a plain retry would run into again. */
export function Remedies({ flowRun }: { flowRun: Waiting }) {
  const { id, flow: name, project_id: project, parent_id, needs_you: wait } = flowRun;
  const { agents, noneReady } = useAgents();
  // With none installed, that is why the step failed, and the card has said so.
  const noneFound = agents?.every(({ found }) => !found);
  // A child cannot be run again by itself.
  const enabled = parent_id === null && FLOW_NAME.test(name);
  const copy = useQuery(trpc.flowRuns.source.queryOptions({ id }, { enabled, staleTime: Infinity })).data;
  const file = useQuery(trpc.flows.get.queryOptions({ name, project }, { enabled })).data;
  const fixed = copy !== undefined && file?.definition && file.source !== copy;
  const fansOut = !fixed && file?.definition && findStep(file.definition, wait.step)?.for_each !== undefined;
  return (
    <>
      {fansOut && (
        <p className="text-xs text-muted">Retry keeps the items that are done. Go to runs them all again.</p>
      )}
      {noneReady && takesAnswer(wait, wait.step) && <NoAgent said={noneFound} />}
      {fixed && (
        <div className="flex flex-wrap items-center gap-x-3 gap-y-1.5 rounded-md bg-subtle px-2.5 py-2">
          <p className="flex-1 basis-52 text-xs">
            The flow's file has changed. This flow run keeps its own copy, also for a retry.
          </p>
          <RunAgainFromStep flowRunId={id} step={wait.step} failedWait={wait.wait_id} />
        </div>
      )}
    </>
  );
}
