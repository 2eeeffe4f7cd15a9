import { useQuery } from "@tanstack/react-query";
import { Pause } from "lucide-react";
import Link from "next/link";
import { useRouter, useSearchParams } from "next/navigation";
import { TryNowButton } from "@/app/cards/try-now-button";
import { WaitCard } from "@/app/cards/wait-card";
import { setQuery } from "@/app/client/address";
import { alone, trpc } from "@/app/client/api";
import { useTrail, useWorkspace } from "@/app/client/flow-run";
import { ChangeCounts } from "@/app/diff/change-counts";
import { Review } from "@/app/diff/review";
import { FlowGraph } from "@/app/flow-graph/flow-graph";
import { MessageBox } from "@/app/messages/message-box";
import { Badge } from "@/app/ui/badge";
import { formatTime } from "@/app/ui/format";
import { Tabs } from "@/app/ui/tabs";
import { hasEnded } from "@/server/engine/state.ts";
import { Children, useChildCounts } from "./children";
import { FlowCopy } from "./flow-copy";
import { Header } from "./header";
import { History } from "./history";
import type { Overview } from "./overview";
import { LastResult } from "./result";
import { Todo } from "./todo";
import { usePageKeys } from "./use-page-keys";

/** The tab and the round are in the address, so that a link or a reload comes back to them. */
function show(tab: string, round?: number | null) {
  setQuery({ tab: tab === "history" ? "" : tab, round: String(round ?? "") });
}

export function FlowRunView({ flowRun }: { flowRun: Overview }) {
  const { id, run, needs_you, definition } = flowRun;
  const ended = hasEnded(flowRun);
  const trail = useTrail(id).data;
  usePageKeys();
  const inGit = Boolean(useWorkspace(id)?.base);
  const children = useChildCounts(flowRun);
  const childCount = Object.values(children).reduce((sum, count) => sum + count, 0);

  const tabs = [
    { value: "history", label: "History" },
    ...(inGit
      ? [{ value: "changes", label: <ChangesLabel id={id} lastRound={trail?.rounds.at(-1)?.run_id} /> }]
      : []),
    ...(childCount > 0
      ? [{ value: "children", label: <ChildrenLabel count={childCount} waiting={children.waiting} /> }]
      : []),
    { value: "flow", label: "Flow" },
  ];
  const router = useRouter();
  const follow = (to: { id: number }) => to.id !== id && router.push(`/flow-runs/${to.id}`);
  const query = useSearchParams();
  const tab = tabs.find(({ value }) => value === query.get("tab"))?.value ?? "history";
  const path = {
    moves: trail?.moves ?? noMoves,
    failed: trail?.failed ?? [],
    runs: flowRun.runs,
    current: ended ? null : run?.role === "orchestrator" ? run.role : flowRun.step,
    waiting: needs_you !== null,
  };
  const graph = <FlowGraph flow={definition} path={path} />;

  return (
    <>
      <Header flowRun={flowRun} />
      <div className="mt-4 grid grid-cols-1 items-start gap-6 md:mt-5 lg:grid-cols-[minmax(0,1fr)_21rem]">
        <div className="flex flex-col gap-3">
          {run?.paused && <Paused id={id} {...run.paused} />}
          {run?.waiting && (
            <div role="status" className="card flex items-center gap-2 p-3">
              <p className="min-w-0 flex-1 wrap-anywhere">{run.waiting.reason}</p>
              <TryNowButton flowRunId={id} />
            </div>
          )}
          {run?.held && (
            <p role="status" className="notice">
              It waits for a budget or a host that it shares with other flow runs. One{" "}
              <Link href="/" className="underline">
                card on the board
              </Link>{" "}
              settles that for all of them.
            </p>
          )}
          {needs_you && (
            <section data-card aria-label="Needs you" className="card border-accent-line p-3 md:p-4">
              <WaitCard flowRun={flowRun} />
            </section>
          )}
          {ended && trail?.result_seq && <LastResult flowRun={flowRun} seq={trail.result_seq} />}
          {run?.kind === "prompt" && <Todo id={id} runId={run.id} className="card px-3 py-2" />}
          {/* The Changes tab has it below the diff, with the comments. */}
          {tab !== "changes" && <MessageBox key={id} flowRun={flowRun} onSent={follow} />}
          <Tabs label="Parts of this flow run" tabs={tabs} value={tab} onChange={show} />
          <div role="tabpanel" aria-label={tab}>
            {tab === "history" && <History flowRun={flowRun} onReview={(round) => show("changes", round)} />}
            {tab === "changes" && (
              <Review
                flowRun={flowRun}
                round={Number(query.get("round")) || null}
                onSent={follow}
                onRound={(round) => show("changes", round)}
              />
            )}
            {tab === "children" && <Children id={id} counts={children} />}
            {tab === "flow" && (
              <>
                <div className="card mb-3 p-3 lg:hidden">{graph}</div>
                <FlowCopy id={id} />
              </>
            )}
          </div>
        </div>
        <div className="card sticky top-6 p-3 max-lg:hidden">
          <h2 className="mb-3 text-xs font-medium text-muted">Path through the flow</h2>
          {graph}
        </div>
      </div>
    </>
  );
}

const noMoves: [] = [];

function ChangesLabel({ id, lastRound }: { id: number; lastRound: number | undefined }) {
  const { data: totals } = useQuery(
    trpc.workspaces.totals.queryOptions(
      { id, as_of: lastRound },
      { placeholderData: (earlier) => earlier, trpc: alone },
    ),
  );
  return (
    <>
      Changes{" "}
      {totals?.files ? (
        <span className="text-xs font-normal">
          <ChangeCounts added={totals.added} removed={totals.removed} />
        </span>
      ) : null}
    </>
  );
}

function ChildrenLabel({ count, waiting }: { count: number; waiting: number | undefined }) {
  return (
    <>
      Children <span className="text-xs font-normal tabular-nums">{count.toLocaleString("en-US")}</span>{" "}
      {waiting && (
        <Badge tone="accent">
          {waiting.toLocaleString("en-US")} {waiting === 1 ? "needs" : "need"} you
        </Badge>
      )}
    </>
  );
}

function Paused({ id, until, reason }: { id: number; until: string; reason: string }) {
  return (
    <div role="status" className="flex gap-2 notice">
      <Pause className="mt-0.75 size-3.5 shrink-0" />
      <div className="min-w-0 flex-1 wrap-anywhere">
        <p className="font-medium">Paused by a limit until {formatTime(until)}.</p>
        <p>{reason}</p>
      </div>
      <TryNowButton flowRunId={id} className="self-start" />
    </div>
  );
}
