import { placeholderOf } from "../../engine/action-fields.ts";
import { type ActionName, actionNames, actions, fieldsOf, mainFieldsOf } from "../../engine/actions.ts";
import { readFields } from "./read-fields.ts";

/** What a person asks for, typed as a command or read from plain words. Nothing in it has been checked. */
export type Request =
  | { type: "list" }
  | { type: "help" }
  | { type: "show"; id: number }
  | { type: "take"; id: number }
  | { type: "message"; id: number; text: string }
  | { type: "act"; id: number; action: { action: ActionName } & Record<string, unknown> }
  /** `flow` may begin with `PROJECT/`. */
  | { type: "start"; flow: string; args: unknown }
  | { type: "start"; line: string }
  | { type: "usage"; text: string };

type Name = ActionName | "take" | "show";

const names: Name[] = ["show", "take", ...actionNames];

const isAction = (name: Name): name is ActionName => name !== "show" && name !== "take";

/** The first is the one that the bot names. */
const wordsOf = (name: Name) =>
  isAction(name) ? [...(actions[name].aliases ?? []), name, name.replaceAll("_", "-")] : [name];

export function commandFor(name: Name, id: number): string {
  const [first] = isAction(name) ? mainFieldsOf(name) : [];
  const usage = first && (first[1].operand ? placeholderOf(...first) : `${first[0]}=5`);
  return [wordsOf(name)[0], id, usage].join(" ").trim();
}

function helpFor(name: ActionName): string {
  const hasText = fieldsOf(name).some(([, { operand, type }]) => operand && type === "text");
  const usage = fieldsOf(name).flatMap(([key, field]) => {
    // A text operand takes the rest of the message.
    if (hasText && !field.operand) return [];
    const named = field.type === "flag" ? (field.word ?? key) : `${key}=…`;
    const typed = field.operand ? placeholderOf(key, field) : named;
    return field.optional || field.usual ? `[${typed}]` : typed;
  });
  return [wordsOf(name)[0], 27, ...new Set(usage)].join(" ");
}

export const helpText = [
  "list: what needs a person",
  "show 27: one flow run",
  "take 27: do what its proposal says",
  ...actionNames.map(helpFor),
  "After an option, a remark: answer 27 rework: add tests",
  "message 27 TEXT: tell its agent, or follow it up once it has ended",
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
  if (word.toLowerCase() === "message") {
    if (number !== undefined && /[^\s.!]/.test(rest))
      return { type: "message", id: Number(number), text: rest };
    return slash || number ? { type: "usage", text: `Write it as: message ${number ?? 27} TEXT` } : undefined;
  }
  const name = names.find((each) => wordsOf(each).includes(word.toLowerCase()));
  if (!name) return undefined;
  const id = Number(number ?? 27);
  const fields = number === undefined ? undefined : readFields(isAction(name) ? fieldsOf(name) : [], rest);
  if (fields) {
    return name === "show" || name === "take"
      ? { type: name, id }
      : { type: "act", id, action: { ...fields, action: name } };
  }
  const meant = slash || hash || (number !== undefined && rest === "");
  return meant ? { type: "usage", text: `Write it as: ${commandFor(name, id)}` } : undefined;
}
