import { useMutation } from "@tanstack/react-query";
import { Pencil, Trash2 } from "lucide-react";
import { trpc } from "@/app/client/api";
import { type Agent, showReport } from "@/app/first-run/agents-report";
import { InstallAgent } from "@/app/first-run/install-agent";
import { Advice } from "@/app/ui/advice";
import { Badge } from "@/app/ui/badge";
import { confirm } from "@/app/ui/confirm";
import { Row, RowButton } from "@/app/ui/rows";
import { stateIcons } from "./state-icons";

const removes: Partial<Record<Agent["kind"], string>> = {
  known: "This deletes its program from the data folder. Your sign-in stays.",
  installed: "This deletes its program, its sign-in and its settings. Flows that name it will fail.",
  configured: "This deletes its entry in config.yaml and its sign-in. Flows that name it will fail.",
};

export function AgentRow({ agent, onEdit }: { agent: Agent; onEdit(): void }) {
  const { name, label, kind } = agent;
  const remove = useMutation(
    trpc.agents.remove.mutationOptions({ onSuccess: (report) => showReport(report, `Removed ${label}`) }),
  );
  const question = { title: `Remove ${label}?`, description: removes[kind], action: "Remove", danger: true };
  const isOther = kind === "installed" || kind === "configured";
  return (
    <Row
      icon={stateIcons[agent.found ? (agent.fix ? "bad" : "good") : "absent"]}
      title={
        <>
          {label}
          {agent.version && <span className="text-xs font-normal text-muted">{agent.version}</span>}
          {agent.default && <Badge>Default</Badge>}
          {isOther && !agent.tested && <Badge>Untested</Badge>}
          {agent.signed_in === false && <Badge tone="warning">Not signed in</Badge>}
        </>
      }
      detail={agent.fix ? <Advice text={agent.fix} /> : <Ready agent={agent} />}
    >
      {agent.installable && <InstallAgent agent={agent} />}
      {isOther && (
        <RowButton verb="Edit" name={label} onClick={onEdit}>
          <Pencil />
        </RowButton>
      )}
      {agent.removable && (
        <RowButton
          verb="Remove"
          name={label}
          busy={remove.isPending}
          onClick={async () => (await confirm(question)) && remove.mutate({ name })}
        >
          <Trash2 />
        </RowButton>
      )}
    </Row>
  );
}

function Ready({ agent: { name, kind, signed_in, sign_in_methods, grants } }: { agent: Agent }) {
  if (kind === "model") return "A plain model with no tools. It can be the Orchestrator or the Proposer.";
  if (kind === "known")
    return signed_in ? "Found and signed in." : "Found. Whether it is signed in shows at its first run.";
  const ways = sign_in_methods.map(({ name, variables }) =>
    variables.length > 0 ? `${name} (${variables.join(", ")})` : name,
  );
  const granted = [...grants.env, ...grants.hosts];
  return (
    <>
      {granted.length > 0 && <p>Granted: {granted.join(", ")}</p>}
      {ways.length > 0 && <p>Ways to sign in: {ways.join(" · ")}</p>}
      <Advice
        text={`In a flow: \`agent: ${name}\`\nTo sign in, on the server: \`needs-you agent login ${name}\``}
      />
    </>
  );
}
