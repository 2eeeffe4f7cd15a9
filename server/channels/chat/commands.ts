import type { ActionName } from "../../engine/actions.ts";

/** What a person asks for, typed as a command or read from plain words. Nothing in it has been checked. */
export type Request =
  | { type: "list" }
  | { type: "help" }
  | { type: "show"; id: number }
  | { type: "take"; id: number }
  | { type: "act"; id: number; action: { action: ActionName } & Record<string, unknown> }
  /** `flow` may begin with `PROJECT/`. */
  | { type: "start"; flow: string; args: unknown }
  | { type: "start"; line: string }
  | { type: "usage"; text: string };

type Command = {
  /** The first is the one that the bot names. */
  words: string[];
  /** What follows the flow run's number. */
  usage?: string;
  /** The action's fields, or undefined where the rest of the message is not this command's. */
  read(rest: string): object | undefined;
};

const nothing = (rest: string) => (/^[.!]?$/.test(rest) ? {} : undefined);

function readBudget(rest: string): object | undefined {
  const pairs = rest
    .replace(/\$(?=\d)/, "usd=")
    .split(/\s+/)
    .map((pair) => /^(usd|tokens|minutes)=(-?[\d.]+)$/i.exec(pair));
  if (pairs.includes(null)) return undefined;
  return Object.fromEntries(pairs.map((pair) => [pair?.[1]?.toLowerCase(), Number(pair?.[2])]));
}

const commands: Record<ActionName | "take" | "show", Command> = {
  show: { words: ["show"], read: nothing },
  take: { words: ["take"], read: nothing },
  answer: { words: ["answer"], usage: "TEXT", read: (answer) => (answer ? { answer } : undefined) },
  more_runs: {
    words: ["more", "more_runs", "more-runs"],
    usage: "RUNS",
    read(rest) {
      const found = /^(?:(-?\d+(?:\.\d+)?)(?: runs?)?)?[.!]?$/i.exec(rest);
      return found ? { runs: Number(found[1] ?? 1) } : undefined;
    },
  },
  retry: { words: ["retry"], read: nothing },
  go_to: {
    words: ["goto", "go_to", "go-to"],
    usage: "STEP",
    read: (rest) => /^(?<step>\S+)(?:\s+(?<answer>.+))?$/s.exec(rest)?.groups,
  },
  allow: {
    words: ["allow"],
    read: (rest) => (/^always$/i.test(rest) ? { for_flow_run: true } : nothing(rest)),
  },
  deny: { words: ["deny"], read: nothing },
  more_budget: { words: ["budget", "more_budget", "more-budget"], usage: "usd=5", read: readBudget },
  propose: { words: ["propose"], read: nothing },
  stop: { words: ["stop"], read: nothing },
};

type Name = keyof typeof commands;

const names = Object.keys(commands) as Name[];

export function commandFor(name: Name, id: number): string {
  const { words, usage } = commands[name];
  return [words[0], id, usage].join(" ").trim();
}

export const helpText = [
  "list: what needs a person",
  "show 27: one flow run",
  "take 27: do what its proposal says",
  "answer 27 TEXT; after an option, a remark: answer 27 rework: add tests",
  "more 27 3: allow 3 more runs",
  "retry 27 · goto 27 STEP [ANSWER]",
  "allow 27 [always] · deny 27",
  "budget 27 usd=5 tokens=100000 minutes=30",
  "propose 27 · stop 27",
  "/flow NAME key=value: start a flow",
  "I ask before I change anything.",
].join("\n");

/** Only a whole message is a command, so "stop 5 minutes early" and "list your ideas" are none. */
export function parseCommand(message: string): Request | undefined {
  const text = message.trim();
  if (/^\/flow(\s|$)/i.test(text)) return { type: "start", line: text.slice("/flow".length).trim() };
  if (/^\/?list[.?]?$/i.test(text)) return { type: "list" };
  if (/^\/?help[.?]?$/i.test(text)) return { type: "help" };

  const [, slash, word = "", hash, number, rest = ""] =
    /^(\/?)([a-z_-]+)(?:\s+(#?)(\d{1,9})(?:[:,]?\s+|(?=[.!]?$)))?(.*)$/is.exec(text) ?? [];
  const name = names.find((each) => commands[each].words.includes(word.toLowerCase()));
  if (!name) return undefined;
  const id = Number(number ?? 27);
  const fields = number === undefined ? undefined : commands[name].read(rest);
  if (fields) {
    return name === "show" || name === "take"
      ? { type: name, id }
      : { type: "act", id, action: { ...fields, action: name } };
  }
  const meant = slash || hash || (number !== undefined && rest === "");
  return meant ? { type: "usage", text: `Write it as: ${commandFor(name, id)}` } : undefined;
}
