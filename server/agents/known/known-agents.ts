import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { gemini } from "./gemini.ts";
import type { KnownAgent } from "./known-agent.ts";
import { opencode } from "./opencode.ts";

/** With no `default_agent`, the first that is installed is used. */
export const knownAgents: KnownAgent[] = [claude, codex, gemini, opencode];
