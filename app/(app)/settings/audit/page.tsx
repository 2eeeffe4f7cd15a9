"use client";

import { useInfiniteQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { type Outputs, trpc } from "@/app/client/api";
import { Badge } from "@/app/ui/badge";
import { Button, buttonClass } from "@/app/ui/button";
import { InlineError } from "@/app/ui/field";
import { FlowRunLink } from "@/app/ui/flow-run-link";
import { formatDateTime } from "@/app/ui/format";
import { PageHeader } from "@/app/ui/page-header";
import { Empty, QueryState } from "@/app/ui/query-state";
import { Rows } from "@/app/ui/rows";
import { describeDetail, describeDone } from "./words";

export default function AuditPage() {
  const log = useInfiniteQuery(
    trpc.audit.list.infiniteQueryOptions({}, { getNextPageParam: (page) => page.next_cursor }),
  );
  return (
    <>
      <PageHeader
        title="Audit log"
        description="Who signed in, what they changed, and what they did to flow runs."
      >
        {log.data && (
          <a href="/api/audit.csv" download className={buttonClass()}>
            <Download />
            Export CSV
          </a>
        )}
      </PageHeader>

      <QueryState
        query={log}
        isEmpty={({ pages }) => !pages[0]?.items.length}
        empty={<Empty title="Nothing has happened yet" />}
      >
        {({ pages }) => (
          <Rows label="Audit log">
            {pages
              .flatMap((page) => page.items)
              .map((entry) => (
                <Entry key={entry.id} entry={entry} />
              ))}
          </Rows>
        )}
      </QueryState>
      {log.hasNextPage && (
        <div className="mt-4 flex flex-col items-center gap-2">
          <InlineError>{log.isFetchNextPageError && log.error.message}</InlineError>
          <Button busy={log.isFetchingNextPage} onClick={() => log.fetchNextPage()}>
            Show older
          </Button>
        </div>
      )}
    </>
  );
}

function Entry({ entry }: { entry: Outputs["audit"]["list"]["items"][number] }) {
  const { at, actor, action, flow_run_id: flowRunId } = entry;
  return (
    <li className="grid gap-x-4 px-4 py-2 lg:grid-cols-[15rem_1fr_auto]">
      <p className="font-medium wrap-anywhere">
        <span className="mr-1">{actor}</span> <Badge>{describeDone(action)}</Badge>
      </p>
      <time dateTime={at} title={at} className="text-xs/5 text-muted tabular-nums order-last">
        {formatDateTime(at)}
      </time>
      <p className="line-clamp-6 text-muted wrap-anywhere max-lg:mt-0.5">
        {flowRunId !== null && <FlowRunLink id={flowRunId} />} {describeDetail(entry)}
      </p>
    </li>
  );
}
