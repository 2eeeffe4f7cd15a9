"use client";

import { SearchX } from "lucide-react";
import { usePathPart } from "@/app/client/address";
import { refusalOf, trpc } from "@/app/client/api";
import { touches, useLiveQuery } from "@/app/client/live";
import { buttonClass } from "@/app/ui/button";
import { Link } from "@/app/ui/link";
import { Empty, QueryState } from "@/app/ui/query-state";
import { FlowRunView } from "../flow-run-view";

const COST_REST_MS = 5000;

export default function FlowRunPage() {
  const id = usePathPart("/flow-runs/");
  if (!id) return null;
  return (
    <div className="mx-auto max-w-7xl px-3 py-4 md:px-6 md:py-6">
      {/^\d{1,9}$/.test(id) ? <FlowRun key={id} id={Number(id)} /> : <NotFound />}
    </div>
  );
}

function FlowRun({ id }: { id: number }) {
  const options = trpc.flowRuns.overview.queryOptions(
    { id },
    // Cost and time grow during a run, and no change announces that.
    { refetchInterval: ({ state }) => state.data?.lane === "running" && COST_REST_MS },
  );
  const overview = useLiveQuery(options, touches(id));
  if (refusalOf(overview.error) === "not_found") return <NotFound />;
  return (
    <>
      {!overview.data && <h1 className="sr-only">Flow run #{id}</h1>}
      <QueryState query={overview}>{(flowRun) => <FlowRunView flowRun={flowRun} />}</QueryState>
    </>
  );
}

function NotFound() {
  return (
    <>
      <h1 className="sr-only">Flow run not found</h1>
      <Empty
        icon={<SearchX />}
        title="There is no such flow run"
        action={
          <Link href="/" className={buttonClass()}>
            Go to the board
          </Link>
        }
      >
        Check the number in the address.
      </Empty>
    </>
  );
}
