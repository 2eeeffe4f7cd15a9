import { ExternalLink } from "lucide-react";
import { useState } from "react";
import type { Report } from "@/app/first-run/agents-report";
import { InstallAgent } from "@/app/first-run/install-agent";
import { Badge } from "@/app/ui/badge";
import { Button } from "@/app/ui/button";
import { Row, Rows } from "@/app/ui/rows";

/** The tested agents, and the others on request. */
export function Registry({ agents }: { agents: Report["registry"] }) {
  const [showsAll, setShowsAll] = useState(false);
  const shown = agents.filter(({ tested }) => tested || showsAll);
  return (
    <Rows label="Agents to install">
      {shown.map((agent) => (
        <Row
          key={agent.name}
          title={
            <>
              {agent.label}
              <Badge tone={agent.tested ? "success" : "neutral"}>
                {agent.tested ? "Tested" : "Untested"}
              </Badge>
            </>
          }
          detail={`${agent.package} · ${agent.license}`}
        >
          <a
            href={agent.website}
            target="_blank"
            rel="noreferrer"
            title="Website"
            aria-label={`Website of ${agent.label}`}
            className="grid size-7 place-items-center rounded-md text-muted hover:text-ink touch:size-11"
          >
            <ExternalLink className="size-3.5" />
          </a>
          <InstallAgent agent={{ ...agent, found: false, installable: agent.version }} />
        </Row>
      ))}
      {shown.length < agents.length && (
        <li className="px-1.5 py-1">
          <Button variant="ghost" onClick={() => setShowsAll(true)}>
            Show {agents.length - shown.length} untested agents
          </Button>
        </li>
      )}
    </Rows>
  );
}
