import clsx from "clsx";
import { useRouter, useSearchParams } from "next/navigation";
import { setQuery } from "@/app/client/address";
import { alone, trpc } from "@/app/client/api";
import { useTrail, useWorkspace } from "@/app/client/flow-run";
import { touches, useLiveQuery } from "@/app/client/live";
import { ChangeCounts } from "@/app/diff/change-counts";
import { Review } from "@/app/diff/review";
import { FlowGraph } from "@/app/flow-graph/flow-graph";
import { MessageBox } from "@/app/messages/message-box";
import { Badge } from "@/app/ui/badge";
import { Tabs } from "@/app/ui/tabs";
import { hasEnded } from "@/server/engine/state.ts";
import { counted } from "@/server/text/counted.ts";
import { Children, useChildren } from "./children";
import { FlowCopy } from "./flow-copy";
import { Header } from "./header";
import { History } from "./history";
import type { Overview } from "./overview";
import { StatusPanel } from "./status-panel";
import { usePageKeys } from "./use-page-keys";

/** A longer list of steps would slow down each update of the page. */
const MOST_STEPS_BESIDE = 200;

/** The tab and the round are in the address, so that a link or a reload comes back to them. */
function show(tab: string, round?: number | null) {
  setQuery({ tab: tab === "history" ? "" : tab, round: String(round ?? "") });
}

export function FlowRunView({ flowRun }: { flowRun: Overview }) {
  const { id, run, needs_you, definition, terminal } = flowRun;
  const ended = hasEnded(flowRun);
  const trail = useTrail(id).data;
  usePageKeys();
  const inGit = Boolean(useWorkspace(id)?.base);
  const { counts: children, fanOuts } = useChildren(flowRun);
  const childCount = Object.values(children).reduce((sum, count) => sum + count, 0);

  const tabs = [
    { value: "history", label: "History" },
    ...(inGit ? [{ value: "changes", label: <ChangesLabel flowRun={flowRun} /> }] : []),
    ...(childCount > 0
      ? [{ value: "children", label: <ChildrenLabel count={childCount} waiting={children.waiting} /> }]
      : []),
    ...(terminal ? [] : [{ value: "flow", label: "Flow" }]),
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
  const graph =
    tab === "flow" || definition.steps.length <= MOST_STEPS_BESIDE ? (
      <FlowGraph flow={definition} path={path} />
    ) : (
      <p className="text-muted">The Flow tab lists its {counted(definition.steps.length, "step")}.</p>
    );

  return (
    <>
      <Header flowRun={flowRun} />
      <div
        className={clsx(
          "mt-4 grid grid-cols-1 items-start gap-6 md:mt-5",
          !terminal && "lg:grid-cols-[minmax(0,1fr)_21rem]",
        )}
      >
        <div className="flex flex-col gap-3">
          <StatusPanel flowRun={flowRun} fanOuts={fanOuts} resultSeq={trail?.result_seq ?? null} />
          <Tabs label="Parts of this flow run" tabs={tabs} value={tab} onChange={show} />
          <div role="tabpanel" aria-label={tab} className="[&_li_*]:scroll-mb-36">
            {tab === "history" && (
              <History flowRun={flowRun} fanOuts={fanOuts} onReview={(round) => show("changes", round)} />
            )}
            {tab === "changes" && (
              <Review
                flowRun={flowRun}
                round={Number(query.get("round")) || null}
                onSent={follow}
                onRound={(round) => show("changes", round)}
              />
            )}
            {tab === "children" && <Children id={id} counts={children} fanOuts={fanOuts} />}
            {tab === "flow" && (
              <>
                <div className="card mb-3 p-3 lg:hidden">{graph}</div>
                <FlowCopy id={id} />
              </>
            )}
            {/* The Changes tab has it below the diff, with the comments. */}
            {tab !== "changes" && (
              <div
                className={clsx(
                  "z-10 -mx-1.5 mt-2 flex max-h-[60dvh] flex-col gap-2 overflow-y-auto border-t bg-canvas px-1.5 py-2 empty:hidden",
                  // Until there is something to send, only its field takes up a phone's screen.
                  !terminal && "max-md:has-[[type=submit]:disabled]:-bottom-18",
                  // On a phone it would cover the card's own buttons.
                  needs_you ? "bottom-0 md:sticky" : "sticky bottom-0",
                )}
              >
                <MessageBox key={id} flowRun={flowRun} onSent={follow} />
              </div>
            )}
          </div>
        </div>
        {!terminal && (
          <div className="card sticky top-6 p-3 max-lg:hidden">
            <h2 className="mb-3 text-xs font-medium text-muted">Path through the flow</h2>
            {graph}
          </div>
        )}
      </div>
    </>
  );
}

const noMoves: [] = [];

const TOTALS_REST_MS = 2000;
/** A run that was stopped records its changes a moment after the end, and no change announces that. */
const SETTLING_MS = 30_000;

function ChangesLabel({ flowRun: { id, status, since } }: { flowRun: Overview }) {
  const isSettling = () => status === "stopped" && Date.now() - Date.parse(since) < SETTLING_MS;
  const options = trpc.workspaces.totals.queryOptions(
    { id },
    { staleTime: 0, refetchInterval: () => isSettling() && TOTALS_REST_MS, trpc: alone },
  );
  const { data: totals } = useLiveQuery(options, touches(id), TOTALS_REST_MS);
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
