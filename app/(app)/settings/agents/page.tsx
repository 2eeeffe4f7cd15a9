"use client";

import { useQuery } from "@tanstack/react-query";
import { Plus, RefreshCw } from "lucide-react";
import { useState } from "react";
import { alone, trpc } from "@/app/client/api";
import type { Agent, Report } from "@/app/first-run/agents-report";
import { SetupNotice } from "@/app/first-run/setup-notice";
import { Advice } from "@/app/ui/advice";
import { Button } from "@/app/ui/button";
import { PageHeader } from "@/app/ui/page-header";
import { QueryState } from "@/app/ui/query-state";
import { Row, Rows } from "@/app/ui/rows";
import { Section } from "@/app/ui/section";
import { AgentDialog } from "./agent-dialog";
import { AgentRow } from "./agent-row";
import { Choices } from "./choices";
import { Registry } from "./registry";
import { stateIcons } from "./state-icons";

export default function AgentsPage() {
  const report = useQuery(trpc.agents.get.queryOptions({}, { trpc: alone }));
  return (
    <>
      <PageHeader title="Agents" description="The coding agents on this server, and which of them does what.">
        {report.data && (
          <Button busy={report.isFetching} onClick={() => report.refetch()}>
            <RefreshCw />
            Check again
          </Button>
        )}
      </PageHeader>

      <QueryState query={report}>{(data) => <Parts {...data} />}</QueryState>
    </>
  );
}

function Parts({ agents, registry, roles, checks, settings }: Report) {
  const [editing, setEditing] = useState<{ agent?: Agent }>();
  return (
    <div className="flex flex-col gap-8">
      {settings ? (
        <SetupNotice />
      ) : (
        <p role="alert" className="notice whitespace-pre-wrap wrap-anywhere">
          {checks.find(({ name }) => name === "Settings")?.problem}
          {"\n"}Nothing from config.yaml is shown until that is fixed.
        </p>
      )}
      <Rows label="Agents">
        {agents.map((agent) => (
          <AgentRow key={agent.name} agent={agent} onEdit={() => setEditing({ agent })} />
        ))}
      </Rows>
      {editing && <AgentDialog {...editing} onClose={() => setEditing(undefined)} />}
      {settings && (
        <Section
          title="More agents"
          about="From the ACP registry. These are third-party programs, installed from npm into the data folder."
          action={
            <Button onClick={() => setEditing({})}>
              <Plus />
              Add your own
            </Button>
          }
        >
          <Registry agents={registry} />
        </Section>
      )}
      {settings && (
        <Section
          title="How they run"
          about="Saved to config.yaml at once. Runs that are under way go on as they began."
        >
          <Choices agents={agents} roles={roles} settings={settings} />
        </Section>
      )}
      <Section
        title="This machine"
        about="needs-you doctor prints the same, and also starts each agent. Each worker has settings of its own."
      >
        <Rows label="Checks">
          {checks.map(({ name, found, problem }) => (
            <Row
              key={name}
              icon={stateIcons[problem ? "bad" : "good"]}
              title={name}
              detail={problem ? <Advice text={problem} /> : found}
            />
          ))}
        </Rows>
      </Section>
    </div>
  );
}
