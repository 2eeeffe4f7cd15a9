import { z } from "zod";
import { terminalAgentNames } from "../engine/terminal-agents.ts";

// What the hooks in a person's own terminal send to /api/terminal, and what they get back.

const key = z.string().regex(/^\P{Cc}{1,200}$/u, "must be one line of at most 200 characters");
const words = z.string().regex(/\S/, "must not be empty");

const session = z.object({
  id: key.describe("The agent's own id for the session."),
  agent: z.enum(terminalAgentNames),
  folder: words,
  branch: z.string().nullish(),
  machine: words,
  lease: z.int().min(5).max(3600).default(60).describe("It ends after this many seconds without a call."),
});

const request = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("permission"),
    title: words,
    command: z.string().optional(),
    diffs: z
      .array(z.object({ path: z.string(), old_text: z.string().nullable(), new_text: z.string() }))
      .optional(),
    input: z.string().optional().describe("The tool's input, as JSON text."),
    reason: z.string().optional(),
  }),
  z.object({
    kind: z.literal("question"),
    question: words,
    options: z.array(words).max(100).optional(),
    strict: z.boolean().optional().describe("The answer must be one of the options."),
  }),
  z.object({ kind: z.literal("notice"), text: words }),
]);

const wait = z.number().min(0).max(25).default(0).describe("How many seconds to wait for news.");
const away = z.number().optional().describe("Seconds since the last key press in the terminal.");
const received = z.array(z.int()).max(100).optional().describe("The messages that the agent now has.");

export const reportSchema = z.object({
  session,
  state: z.enum(["working", "idle"]).optional(),
  prompt: z.string().optional().describe("The first one gives the title."),
  last_words: z.string().optional(),
  received,
  away,
});
export const askSchema = z.object({ session, request_id: key, request, wait, away });
export const listenSchema = z.object({ session, wait, received });

const named = session.pick({ id: true, agent: true });
export const withdrawSchema = z.object({ session: named, request_id: key.optional() });
export const endSchema = z.object({ session: named });

export type Request = z.input<typeof request>;
export type ParsedSession = z.output<typeof session>;
export type SessionName = z.output<typeof named>;

export type AskReply =
  | { status: "pending" | "withdrawn" }
  | { status: "allowed"; by: string }
  | { status: "denied"; by: string; reason?: string }
  | { status: "answered"; by: string; answer: string };

export type ListenReply = { messages: { id: number; text: string; by: string }[] };
