import { homedir } from "node:os";
import type { Store } from "../store/store.ts";
import { type Agent, defaultAgentName, listAgents, whyMissing } from "./list-agents.ts";

export type AgentStatus = {
  name: string;
  label: string;
  /** A `model` can only advise, and the `demo` is scripted: neither counts as a connected agent. */
  kind: Agent["kind"];
  default: boolean;
  found: boolean;
  /** Whether credentials are there, not whether they still work. Null where that cannot be told. */
  signed_in: boolean | null;
  /** What is wrong and how to mend it, with commands in backticks. */
  fix: string | null;
};

/** Looks at files and variables only: it starts no program and calls no model. */
export function agentStatus(store: Pick<Store, "settings">): AgentStatus[] {
  const settings = store.settings();
  const defaultName = defaultAgentName(settings)?.toLowerCase();
  return listAgents(settings).map((agent) => {
    const missing = whyMissing(agent);
    return {
      name: agent.name,
      label: agent.label,
      kind: agent.kind,
      default: agent.name.toLowerCase() === defaultName,
      found: missing === null,
      ...(missing ? { signed_in: null, fix: missing } : readiness(agent)),
    };
  });
}

function readiness(agent: Agent): Pick<AgentStatus, "signed_in" | "fix"> {
  if (agent.kind !== "known" || !agent.known) return { signed_in: null, fix: null };
  const signedIn = agent.known.signedIn({ ...process.env, ...agent.env }, agent.env.HOME ?? homedir());
  const { label, signIn } = agent.known;
  if (signedIn === false) return { signed_in: false, fix: `${label} is not signed in. ${signIn}` };
  return { signed_in: signedIn, fix: null };
}
