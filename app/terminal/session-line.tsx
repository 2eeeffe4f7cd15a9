import { Lock, Users } from "lucide-react";
import { terminalAgents } from "@/server/engine/terminal-agents.ts";
import type { FlowRunSummary } from "@/server/flow-runs/views.ts";
import { useMe } from "../client/me";

export type Session = NonNullable<FlowRunSummary["terminal"]>;

/** Whose session it is, who sees it, and where it runs. */
export function SessionLine({ session }: { session: Session }) {
  const { agent, folder, branch, machine, owner, shared, queued } = session;
  const { me } = useMe();
  const Icon = shared ? Users : Lock;
  return (
    <div className="mt-1 text-xs text-muted wrap-anywhere">
      <p>
        <Icon className="mr-1 inline size-3 align-[-1px]" />
        {owner.id === me?.id ? "Your" : `${owner.name}’s`} {terminalAgents[agent].label} on {machine} ·{" "}
        {shared ? "shared" : "private"}
      </p>
      <p className="font-mono">
        {folder}
        {branch && ` · ${branch}`}
      </p>
      {queued > 0 && <p className="font-medium text-ink">{queued} more after this one</p>}
    </div>
  );
}
