import type { TerminalAgentName } from "../../engine/terminal-agents.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import type { ConnectedAgent } from "./connected-agent.ts";
import { gemini } from "./gemini.ts";
import { opencode } from "./opencode.ts";

export const connectedAgents: Record<TerminalAgentName, ConnectedAgent> = { claude, codex, opencode, gemini };
