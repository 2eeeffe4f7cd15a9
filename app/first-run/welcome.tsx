import { useMe } from "../client/me";
import { Advice } from "../ui/advice";
import { DemoButton } from "./demo-button";
import { InstallAgent } from "./install-agent";
import type { Agents } from "./use-agents";

export function Welcome({ agents }: { agents: Agents }) {
  const { isAdmin } = useMe();
  return (
    <>
      <div className="card flex flex-col items-start gap-2 p-4">
        <h3 className="text-base font-semibold">See it work in a minute</h3>
        <p className="text-muted">
          In the demo, a scripted agent fixes failing tests in a small git repository of its own. It uses no
          model, and brings you a question, a run limit and a proposed stop.{" "}
          {!isAdmin && "An admin can start it here."}
        </p>
        <div className="flex flex-wrap gap-2">
          <DemoButton variant="primary" />
        </div>
      </div>
      <div className="card flex flex-col gap-2 p-4">
        <h3 className="text-base font-semibold">Connect an agent</h3>
        <p className="text-muted">
          No agent is ready on the server. Set up one of these, and this page will notice. Settings → Agents
          offers more.
        </p>
        <ul className="divide-y">
          {agents.map((agent) => (
            <li key={agent.name} className="flex items-center gap-3 py-2.5 last:pb-0">
              <div className="min-w-0 flex-1">
                <p className="font-medium">{agent.label}</p>
                <p className="text-muted">
                  <Advice text={agent.fix ?? ""} />
                </p>
              </div>
              {isAdmin && <InstallAgent agent={agent} />}
            </li>
          ))}
        </ul>
      </div>
    </>
  );
}
