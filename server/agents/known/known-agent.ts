import type { ToolCallUpdate, Usage } from "@agentclientprotocol/sdk/unstable";
import type { Permissions } from "../../flows/step-kinds.ts";
import { textOf } from "../../processes/paths.ts";
import type { Tokens } from "../pricing.ts";
import type { AgentAccess, Environment } from "./agent-access.ts";

/** `usd` is the agent's own price for it. */
export type ModelCall = { model: string | undefined; tokens: Tokens; usd?: number };

/** One call, which replaces an earlier one of that id, or the session's running total of tokens. */
export type UsageNews = (ModelCall & { id: string }) | { totalTokens: number };

/** How one coding agent departs from the usual over ACP. */
export type AgentTraits = {
  /** The variables that it needs besides, or in place of, those that it is `given`. */
  env?(given: Environment): Record<string, string>;
  /** The mode in which it asks before it acts, so that the step's `permissions` decide. */
  mode?(task: { permissions: Permissions; inCopy?: boolean }): string;
  /** The mode in which it runs commands in a sandbox of its own. */
  sandboxedMode?: string;
  /** It must rest on fields that the agent's program sets, and its model cannot. */
  isReportTool?(call: ToolCallUpdate): boolean;
  /** Recognises an edit that the agent sends without a `kind`. */
  isEdit?(call: ToolCallUpdate): boolean;
  /** It asks only because a path is outside the workspace, which the sandbox decides on. */
  isAboutPath?(call: ToolCallUpdate): boolean;
  /** It asks before it acts only once a plugin of ours has loaded in it, and has sent this notification. */
  pluginReady?: string;
  /** Cancelled while its model is replying, it drops that whole turn from the conversation, prompt and all. */
  forgetsCancelledTurn?: true;
  /** It ends its turn at a denied request, with a few words that are not its model's. */
  endsTurnAtDenial?: true;
  /** The `_meta` of each session that is opened. */
  sessionMeta?: Record<string, unknown>;
  /** Its notifications about spending, beyond ACP's own, by method. */
  usageNews?: Record<string, (params: unknown) => UsageNews | undefined>;
  /** It sends one `usage_update` for each model call. False for one that only repeats an earlier call. */
  updateIsCall?(afterOutput: boolean): boolean;
  correctUsage?(usage: Usage): Usage;
  /** The model whose price stands for an alias, until a reply names the model that ran. */
  pricedAs?(model: string): string;
  /** It gives each model call's tokens in the `_meta` of a message. */
  usageInUpdate?(meta: unknown): Usage | undefined;
  /** The `usage` of its replies is a running total for the process. */
  usageAddsUp?: true;
};

/** A built-in agent. */
export type KnownAgent = AgentTraits & {
  name: string;
  label: string;
  /** What it calls itself over ACP, by which it is recognised under any other name or command. */
  acpName: string;
  command: [string, ...string[]];
  /** Its maker's own program, where that needs an adapter to speak ACP. */
  adapts?: string;
  npmPackage: string;
  /** The version that the real-agent suite runs, and that is installed. */
  version: string;
  /** What its program takes to sign a person in. */
  loginArgs: string[];
  /** What it takes to continue a session in a terminal. */
  resumeArgs(sessionId: string): string[];
  /** How to sign in, in words for the user. */
  signIn: string;
  access: AgentAccess;
  /** Judged from variables and files alone. Null where those do not tell. */
  signedIn(env: Environment, home: string): boolean | null;
};

export const fileMatches = (path: string, pattern: RegExp) => pattern.test(textOf(path));
