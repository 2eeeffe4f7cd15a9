import { Refusal } from "../../errors.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { gemini } from "./gemini.ts";
import type { KnownAgent } from "./known-agent.ts";
import { opencode } from "./opencode.ts";

/** With no `default_agent`, the first that is installed is used. */
export const knownAgents: KnownAgent[] = [claude, codex, gemini, opencode];

export function knownAgent(name: string): KnownAgent {
  const known = knownAgents.find((each) => each.name === name.toLowerCase());
  if (known) return known;
  const names = knownAgents.map((each) => each.name).join(", ");
  throw new Refusal("invalid", `Needs You has no tested version of "${name}". Use one of ${names}.`);
}
