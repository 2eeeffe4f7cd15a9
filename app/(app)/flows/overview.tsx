import { trpc } from "@/app/client/api";
import { touchesAny, useLiveQuery } from "@/app/client/live";
import { FlowGraph } from "@/app/flow-graph/flow-graph";
import { Badge } from "@/app/ui/badge";
import { Link } from "@/app/ui/link";
import { QueryState } from "@/app/ui/query-state";
import { RelativeTime } from "@/app/ui/relative-time";
import { Row, Rows } from "@/app/ui/rows";
import { Section } from "@/app/ui/section";
import { StatusBadge } from "@/app/ui/status-badge";
import { cardArguments } from "@/server/flow-runs/card-arguments.ts";
import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import type { Flow } from "@/server/flows/flow.ts";
import { asText } from "@/server/text/as-text.ts";
import { oneLine } from "@/server/text/shorten.ts";

const RECENT = 10;
const REST_MS = 1000;
const VALUE_LENGTH = 200;

export function Overview({ name, flow, project }: { name: string; flow: Flow; project: number }) {
  return (
    <div className="grid items-start gap-6 lg:grid-cols-2">
      <div className="flex min-w-0 flex-col gap-6">
        {flow.when_to_use && (
          <Section title="When to use it">
            <p className="text-muted wrap-anywhere">{flow.when_to_use}</p>
          </Section>
        )}
        <Section title="Arguments">
          <Arguments args={flow.args} />
        </Section>
        <Section title="Recent flow runs">
          <RecentFlowRuns flow={name} project={project} />
        </Section>
      </div>
      <Section title="Steps">
        <div className="card p-3">
          <FlowGraph flow={flow} />
        </div>
      </Section>
    </div>
  );
}

function Arguments({ args }: Pick<Flow, "args">) {
  if (Object.keys(args).length === 0) return <p className="text-muted">It takes none.</p>;
  return (
    <Rows label="Arguments">
      {Object.entries(args).map(([name, { type, required, default: usual, description }]) => (
        <Row
          key={name}
          detail={description}
          title={
            <>
              {name} <Badge>{type}</Badge>
              <span className="text-xs font-normal text-muted">
                {required
                  ? "required"
                  : usual !== undefined && `default: ${oneLine(asText(usual), VALUE_LENGTH)}`}
              </span>
            </>
          }
        />
      ))}
    </Rows>
  );
}

/** A flow run's arguments in one line. The first is usually the task, and needs no name. */
function describeArguments({ args, needs_you: wait }: FlowRunSummary): string {
  return cardArguments(args, wait)
    .map(([name, value], index) => {
      const label = index === 0 && typeof value === "string" && value.includes(" ") ? "" : `${name}: `;
      return label + oneLine(asText(value), VALUE_LENGTH);
    })
    .join(" · ");
}

function RecentFlowRuns({ flow, project }: { flow: string; project: number }) {
  const options = trpc.flowRuns.list.queryOptions({ flow, project, limit: RECENT });
  const recent = useLiveQuery(options, touchesAny, REST_MS);
  return (
    <QueryState query={recent} empty={<p className="text-muted">It has not run in this project yet.</p>}>
      {({ items }) => (
        <Rows label="Recent flow runs">
          {items.map((flowRun) => (
            <li key={flowRun.id} className="overflow-hidden first:rounded-t-lg last:rounded-b-lg">
              <Link
                href={`/flow-runs/${flowRun.id}`}
                className="flex min-h-9 items-center gap-2 px-4 -outline-offset-2 hover:bg-canvas touch:min-h-11"
              >
                <span className="font-medium tabular-nums">#{flowRun.id}</span>
                <span className="mr-auto truncate text-xs text-muted">{describeArguments(flowRun)}</span>
                <StatusBadge flowRun={flowRun} />
                <RelativeTime
                  bare
                  at={flowRun.started_at}
                  className="shrink-0 text-xs text-muted tabular-nums"
                />
              </Link>
            </li>
          ))}
        </Rows>
      )}
    </QueryState>
  );
}
