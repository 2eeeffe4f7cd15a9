"use client";

import { useQuery } from "@tanstack/react-query";
import { CircleAlert, CircleCheck, CircleDashed, RefreshCw } from "lucide-react";
import { alone, type Outputs, trpc } from "@/app/client/api";
import { InstallAgent } from "@/app/first-run/install-agent";
import { SetupNotice } from "@/app/first-run/setup-notice";
import { Advice } from "@/app/ui/advice";
import { Badge } from "@/app/ui/badge";
import { Button } from "@/app/ui/button";
import { PageHeader } from "@/app/ui/page-header";
import { QueryState } from "@/app/ui/query-state";
import { Section } from "@/app/ui/section";
import { Row, Rows } from "../../../ui/rows";
import { Choices } from "./choices";

type Report = Outputs["agents"]["get"];

const icons = {
  good: (
    <CircleCheck role="img" aria-label="Fine" className="mt-0.5 size-4 shrink-0 self-start text-success" />
  ),
  bad: (
    <CircleAlert
      role="img"
      aria-label="Needs mending"
      className="mt-0.5 size-4 shrink-0 self-start text-warning"
    />
  ),
  absent: <CircleDashed className="mt-0.5 size-4 shrink-0 self-start text-muted" />,
};

export default function AgentsPage() {
  const report = useQuery(trpc.agents.get.queryOptions({}, { trpc: alone }));
  return (
    <>
      <PageHeader title="Agents" description="The coding agents on this server, and which of them does what.">
        {report.data && (
          <Button busy={report.isFetching} onClick={() => report.refetch()}>
            {!report.isFetching && <RefreshCw />}
            Check again
          </Button>
        )}
      </PageHeader>

      <QueryState query={report}>{(data) => <Parts {...data} />}</QueryState>
    </>
  );
}

function Parts({ agents, roles, checks, settings }: Report) {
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
          <Row
            key={agent.name}
            icon={icons[agent.found ? (agent.fix ? "bad" : "good") : "absent"]}
            title={
              <>
                {agent.label}
                {agent.version && <span className="text-xs font-normal text-muted">{agent.version}</span>}
                {agent.default && <Badge>Default</Badge>}
                {agent.signed_in === false && <Badge tone="warning">Not signed in</Badge>}
              </>
            }
            detail={agent.fix ? <Advice text={agent.fix} /> : describeReady(agent)}
          >
            {agent.installable && <InstallAgent agent={agent} />}
          </Row>
        ))}
      </Rows>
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
              icon={icons[problem ? "bad" : "good"]}
              title={name}
              detail={problem ? <Advice text={problem} /> : found}
            />
          ))}
        </Rows>
      </Section>
    </div>
  );
}

function describeReady({ kind, signed_in }: Report["agents"][number]): string {
  if (kind === "model") return "A plain model with no tools. It can be the Orchestrator or the Proposer.";
  if (kind === "configured") return "Found. It is started by its command in config.yaml.";
  return signed_in ? "Found and signed in." : "Found. Whether it is signed in shows at its first run.";
}
