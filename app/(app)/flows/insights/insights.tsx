"use client";

import { keepPreviousData } from "@tanstack/react-query";
import { ChartNoAxesColumn, WandSparkles } from "lucide-react";
import { useState } from "react";
import { alone, trpc } from "@/app/client/api";
import { touchesAny, useLiveQuery } from "@/app/client/live";
import { useMe } from "@/app/client/me";
import { openLauncher } from "@/app/launcher/open-launcher";
import { Button } from "@/app/ui/button";
import { Select } from "@/app/ui/field";
import { Empty, QueryState } from "@/app/ui/query-state";
import { sample } from "@/server/improve/signals.ts";
import { Improvements } from "./improvements";
import { NeedlessCard } from "./needless-card";
import { PerMerge } from "./per-merge";
import { Ranking } from "./ranking";
import { WaitCharts } from "./wait-charts";

const REST_MS = 5000;

export function Insights({ project, name }: { project?: number; name: string }) {
  const [limit, setLimit] = useState<number>(sample.usual);
  const { canAct } = useMe();
  const options = trpc.insights.get.queryOptions(
    { project, name, limit },
    { placeholderData: keepPreviousData, trpc: alone },
  );
  const query = useLiveQuery(options, touchesAny, REST_MS);

  return (
    <QueryState query={query}>
      {(insights) => (
        <div className="@container flex flex-col gap-6">
          {insights.merged && <PerMerge merged={insights.merged} />}
          {insights.needless_card && <NeedlessCard card={insights.needless_card} />}
          {insights.message ? (
            <Empty title="Nothing to rank yet" icon={<ChartNoAxesColumn />}>
              {insights.message}
            </Empty>
          ) : (
            <>
              <div className="flex flex-wrap items-center justify-between gap-2">
                <Select
                  options={[sample.usual, 25, sample.most].map((count) => [
                    count,
                    `Last ${count} ended flow runs`,
                  ])}
                  aria-label="Flow runs to read"
                  value={limit}
                  onChange={(event) => setLimit(Number(event.target.value))}
                />
                {canAct && (
                  <Button
                    onClick={() =>
                      openLauncher({ flow: "self-improve", project, args: { flow: name, limit } })
                    }
                  >
                    <WandSparkles /> Improve this flow
                  </Button>
                )}
              </div>
              <Ranking steps={insights.steps} count={insights.flow_runs.length} />
              <WaitCharts insights={insights} />
              <Improvements items={insights.improvements} />
            </>
          )}
        </div>
      )}
    </QueryState>
  );
}
