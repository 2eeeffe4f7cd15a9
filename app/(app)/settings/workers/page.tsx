"use client";

import { useQuery } from "@tanstack/react-query";
import { Server } from "lucide-react";
import { trpc } from "@/app/client/api";
import { PageHeader } from "@/app/ui/page-header";
import { Empty, QueryState } from "@/app/ui/query-state";
import { Rows } from "@/app/ui/rows";
import { Section } from "@/app/ui/section";
import { ProjectRow } from "./project-row";
import { WorkerRow } from "./worker-row";
import type { Workers } from "./workers";

// As often as a worker reports its load.
const REFRESH_MS = 2000;

export default function WorkersPage() {
  const workers = useQuery({
    ...trpc.workers.list.queryOptions(),
    refetchInterval: ({ state }) => state.data?.database === "postgres" && REFRESH_MS,
  });
  return (
    <>
      <PageHeader
        title="Workers"
        description="The processes that run agents and commands. A worker holds a flow run until it ends. Drain a worker to stop it taking new ones."
      />
      <QueryState query={workers}>{(data) => <Lists {...data} />}</QueryState>
    </>
  );
}

function Lists({ database, items, projects }: Workers) {
  if (database === "sqlite") {
    return (
      <Empty framed icon={<Server />} title="This server runs everything itself">
        To share the work among machines, start it on PostgreSQL with <code>DATABASE_URL</code>, and run{" "}
        <code className="whitespace-nowrap">needs-you worker</code> on each.
      </Empty>
    );
  }
  return (
    <>
      {items.length > 0 ? (
        <Rows label="Workers">
          {items.map((worker) => (
            <WorkerRow key={worker.id} worker={worker} />
          ))}
        </Rows>
      ) : (
        <Empty framed icon={<Server />} title="No workers yet">
          Run <code>needs-you worker</code> with this server's <code>DATABASE_URL</code>.
        </Empty>
      )}
      <Section
        title="Where each project runs"
        about="A worker needs the project’s folder, and every label that the project asks for."
        className="mt-8"
      >
        <Rows label="Projects">
          {projects.map((project) => (
            <ProjectRow key={project.id} project={project} />
          ))}
        </Rows>
      </Section>
    </>
  );
}
