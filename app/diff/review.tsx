"use client";

import { FileDiff as FileDiffIcon } from "lucide-react";
import { useEffect, useRef } from "react";
import { hasEnded } from "@/server/engine/state.ts";
import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import type { Diff } from "@/server/workspace/read-diff.ts";
import { isWaiting } from "../cards/waiting";
import { alone, queryClient, trpc } from "../client/api";
import { useTrail } from "../client/flow-run";
import { touches, useLiveQuery } from "../client/live";
import { useMe } from "../client/me";
import { MessageBox } from "../messages/message-box";
import { Select } from "../ui/field";
import { Empty, QueryState } from "../ui/query-state";
import { ChangeCounts } from "./change-counts";
import { Files } from "./files";
import { SendReview } from "./send-review";
import { useCommenting } from "./use-commenting";
import { WorkspaceLine } from "./workspace-line";

const DIFF_REST_MS = 3000;

const totalsOf = ({ added, removed, files, files_cut }: Diff) => ({
  added,
  removed,
  files: files.length + files_cut,
});

/** `round` is the id of a run, or null for all the changes. */
type Props = {
  flowRun: FlowRunSummary;
  round: number | null;
  onRound(round: number | null): void;
  onSent?(to: FlowRunSummary): void;
};

/** A flow run's changes, with comments on their lines that go back as the answer to its wait, or else as a message. */
export function Review({ flowRun, round, onRound, onSent }: Props) {
  const { id } = flowRun;
  const ended = hasEnded(flowRun);
  const { canAct } = useMe();
  const draft = useCommenting(flowRun);
  const commenting = canAct && (!ended || flowRun.message_effect) ? draft : null;

  const answerable =
    commenting !== null && isWaiting(flowRun) && flowRun.needs_you.actions.includes("answer");
  const form = useRef<HTMLFormElement>(null);
  const finish = () => form.current?.scrollIntoView({ block: "center" });

  const trail = useTrail(id);
  const rounds = trail.data?.rounds ?? [];
  const chosen = rounds.find(({ run_id }) => run_id === round);
  const options = trpc.workspaces.diff.queryOptions(
    { id, before: chosen?.changes.before, after: chosen?.changes.after },
    { enabled: round === null || !trail.isPending, gcTime: 0, trpc: alone },
  );
  const diff = useLiveQuery(options, (change) => !chosen && touches(id)(change), DIFF_REST_MS);
  const whole = chosen ? undefined : diff.data;
  useEffect(() => {
    // The diff also holds what was edited by hand since the last step, and the totals beside it must agree.
    if (whole) queryClient.setQueriesData(trpc.workspaces.totals.queryFilter({ id }), totalsOf(whole));
  }, [id, whole]);

  return (
    <div className="flex flex-col gap-3">
      <WorkspaceLine id={id} ended={ended} />
      <div className="flex flex-wrap items-center justify-between gap-2 text-muted">
        <Select
          options={rounds.map(({ number, run_id, step, changes }) => [
            run_id,
            `Round ${number}: ${step}, +${changes.added} −${changes.removed}`,
          ])}
          aria-label="Changes to show"
          className="max-w-full max-md:flex-1"
          value={chosen?.run_id ?? ""}
          onChange={({ target }) => onRound(target.value ? Number(target.value) : null)}
        >
          <option value="">All changes</option>
        </Select>
        {diff.data && <ChangeCounts {...totalsOf(diff.data)} />}
      </div>
      <QueryState query={diff}>
        {(data) =>
          data ? (
            <Files
              key={chosen?.run_id}
              diff={data}
              commenting={commenting}
              onFinish={answerable || (canAct && flowRun.message_effect) ? finish : undefined}
            />
          ) : (
            <Empty icon={<FileDiffIcon />} title="No changes recorded">
              Changes are recorded once a step has worked in a git repository.
            </Empty>
          )
        }
      </QueryState>
      {answerable ? (
        <SendReview
          ref={form}
          key={flowRun.needs_you.wait_id}
          flowRun={flowRun}
          comments={commenting.comments}
        />
      ) : flowRun.message_effect ? (
        <MessageBox ref={form} key={id} flowRun={flowRun} comments={commenting?.comments} onSent={onSent} />
      ) : (
        Boolean(commenting?.comments.length) && (
          <p className="text-muted">
            Your comments stay in this browser. You can send them when the flow run waits for an answer.
          </p>
        )
      )}
    </div>
  );
}
