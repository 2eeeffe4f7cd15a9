import { readFileSync } from "node:fs";
import type { ToolCallUpdate } from "@agentclientprotocol/sdk/unstable";
import type { Permissions } from "../../flows/flow.ts";

export type Environment = Record<string, string | undefined>;

/** What is particular to one coding agent. */
export type KnownAgent = {
  name: string;
  label: string;
  /** What it calls itself over ACP, by which it is recognised under any other name or command. */
  acpName: string;
  command: [string, ...string[]];
  /** Its maker's own program, where that needs an adapter to speak ACP. */
  adapts?: string;
  npmPackage: string;
  /** The variables that it needs besides those that it is `given`. */
  env?(given: Environment): Record<string, string>;
  signIn: string;
  /** Judged from variables and files alone. Null where those do not tell. */
  signedIn(env: Environment, home: string): boolean | null;
  /** The files in which it stores keys and tokens, which are masked in what a run prints. */
  keyFiles(env: Environment, home: string): string[];
  /** The mode in which it asks before it acts, so that the step's `permissions` decide. */
  mode?(task: { permissions: Permissions; inCopy?: boolean }): string;
  /** It must rest on fields that the agent's program sets, and its model cannot. */
  isReportTool(call: ToolCallUpdate): boolean;
  /** Its running total of cost starts from zero in each process, not in each session. */
  costRestarts?: true;
};

export function fileMatches(path: string, pattern: RegExp): boolean {
  try {
    return pattern.test(readFileSync(path, "utf8"));
  } catch {
    return false;
  }
}
