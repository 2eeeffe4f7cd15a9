"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChartColumn, Download } from "lucide-react";
import { useState } from "react";
import { alone, trpc } from "@/app/client/api";
import { projectOptions, useProjects } from "@/app/client/projects";
import { buttonClass } from "@/app/ui/button";
import { Select } from "@/app/ui/field";
import { Link } from "@/app/ui/link";
import { PageHeader } from "@/app/ui/page-header";
import { Empty, QueryState } from "@/app/ui/query-state";
import { DayChart } from "./day-chart";
import type { MeasureName, Usage } from "./measures";
import { Ranking } from "./ranking";
import { Today } from "./today";

const REFRESH_MS = 60_000;

export default function UsagePage() {
  const projects = useProjects().data?.items ?? [];
  const [project, setProject] = useState("");
  const [days, setDays] = useState(30);
  const [sort, setSort] = useState<MeasureName>("usd");
  const usage = useQuery(
    trpc.usage.get.queryOptions(
      { project: project ? Number(project) : undefined, days, sort, limit: 10 },
      { placeholderData: keepPreviousData, refetchInterval: REFRESH_MS, trpc: alone },
    ),
  );
  return (
    <>
      <PageHeader
        title="Usage"
        description="What agents and commands have spent. “est.” marks a cost that was worked out from tokens."
      >
        {projects.length > 1 && (
          <Select
            options={projectOptions(projects)}
            aria-label="Project"
            className="w-40"
            value={project}
            onChange={({ target }) => setProject(target.value)}
          >
            <option value="">All projects</option>
          </Select>
        )}
        <Select
          options={[7, 30, 90].map((count) => [count, `Last ${count} days`])}
          aria-label="Period"
          className="w-36"
          value={days}
          onChange={({ target }) => setDays(Number(target.value))}
        />
        <a
          href={`/api/usage.csv?days=${days}${project && `&project=${project}`}`}
          download
          className={buttonClass()}
        >
          <Download /> Export CSV
        </a>
      </PageHeader>
      <QueryState query={usage}>
        {(data) => (
          <div aria-busy={usage.isPlaceholderData} className="flex flex-col gap-8">
            {data.flows.length > 0 ? (
              <DayChart usage={data} measure={sort} onMeasure={setSort} />
            ) : (
              <Empty
                framed
                icon={<ChartColumn />}
                title={`Nothing was spent in the last ${data.days.length} days`}
              >
                Tokens, cost and time appear here once an agent or a command has run.
              </Empty>
            )}
            <Today today={data.today} />
            {data.flows.length > 0 && <Rankings usage={data} measure={sort} />}
          </div>
        )}
      </QueryState>
    </>
  );
}

function Rankings({
  usage: { projects, flows, flow_runs },
  measure,
}: {
  usage: Usage;
  measure: MeasureName;
}) {
  const several = projects.length > 1;
  const inProject = ({ project }: { project: string }) =>
    several && <span className="text-muted"> · {project}</span>;
  return (
    <>
      {several && (
        <Ranking
          noun="Project"
          about="Removed ones too."
          measure={measure}
          rows={projects}
          keyOf={(row) => row.project_id}
        >
          {({ project }) => project}
        </Ranking>
      )}
      <Ranking
        noun="Flow"
        about="With the runs of its Orchestrator and Proposer."
        measure={measure}
        rows={flows}
        keyOf={(row) => `${row.project_id} ${row.flow}`}
      >
        {(row) => (
          <>
            {row.flow}
            {inProject(row)}
          </>
        )}
      </Ranking>
      <Ranking
        noun="Flow run"
        about="Those that spent the most. A child is listed by itself."
        measure={measure}
        rows={flow_runs}
        keyOf={(row) => row.id}
      >
        {(row) => (
          <>
            <Link href={`/flow-runs/${row.id}`} className="link">
              {row.flow} #{row.id}
            </Link>
            {inProject(row)}
          </>
        )}
      </Ranking>
    </>
  );
}
