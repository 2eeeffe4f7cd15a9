import { diffArrays } from "diff";
import { asText } from "../text/as-text.ts";
import { counted } from "../text/counted.ts";
import { spellOut } from "../text/spell-out.ts";
import { type Action, actions } from "./actions.ts";
import { agreesToCard } from "./agrees-to-card.ts";
import { describeRules, type PermissionRequest } from "./permission.ts";
import { requestIn, type Wait, type WaitDetail } from "./state.ts";

/** The part of a wait that is the same in the state and in the API. */
type Asked = Pick<Wait, "cause" | "question" | "options"> & { detail?: WaitDetail | null };

type Edit = NonNullable<PermissionRequest["diffs"]>[number];

/** `hideRemoved` only counts the lines that an edit removes, for readers who may not see the file. */
type Showing = { hideRemoved?: boolean };

function editText({ path, old_text, new_text }: Edit, { hideRemoved }: Showing): string {
  const [before, after] = [old_text ? old_text.split(/\r?\n/) : [], new_text.split(/\r?\n/)];
  const parts = diffArrays(before, after, { maxEditLength: 500 });
  if (!parts && hideRemoved) return `Rewrites ${path}`;
  const marked = (sign: string, lines: string[]) => lines.filter(Boolean).map((line) => `${sign} ${line}`);
  const removed = marked("-", parts?.flatMap((part) => (part.removed ? part.value : [])) ?? before);
  const added = marked("+", parts?.flatMap((part) => (part.added ? part.value : [])) ?? after);
  const title = `Changes ${path}${removed.length > 0 ? `, removing ${counted(removed.length, "line")}` : ""}`;
  return [title, ...(hideRemoved ? [] : removed), ...added].join("\n");
}

function requestParts(detail: Asked["detail"], showing: Showing): (string | undefined)[] {
  switch (detail?.type) {
    case "permission": {
      const { command, input, diffs = [] } = detail.request;
      return [command, input, ...diffs.map((edit) => editText(edit, showing))];
    }
    case "start": {
      const values = Object.entries(detail.args).map(([name, value]) => `${name} = ${asText(value)}`);
      return [`Starts ${detail.flow} (${detail.scope})`, ...values];
    }
    case "save": {
      const { name, scope, source, replaces } = detail;
      const lost =
        replaces !== null && `It overwrites ${showing.hideRemoved ? "a file" : `this:\n${replaces}`}`;
      return [`Writes ${name}.yaml (${scope}):`, source, lost || ""].map((text) =>
        text.replaceAll("\r\n", "\n"),
      );
    }
    default:
      return [];
  }
}

/** Exactly what Allow would let happen at this wait, with invisible characters spelt out. Empty at other waits. */
export function requestText({ detail }: Asked, showing: Showing = {}): string {
  return spellOut(requestParts(detail, showing).filter(Boolean).join("\n"));
}

/** Quotes and the joiners in emoji are left to each channel. */
const normalized = (text: string) => text.replace(/[“”]/g, '"').replace(/[\u200c\u200d]/g, "");
const asProse = (text: string) => normalized(text).replace(/\s+/g, " ").trim();
const asLines = (text: string) =>
  normalized(text)
    .split("\n")
    .flatMap((line) => line.trim() || [])
    .join("\n");

/** Whether the message has all of each text, apart from its spacing. */
export function includesWhole(message: string, texts: string[]): boolean {
  const shown = asProse(message);
  return texts.every((text) => shown.includes(spellOut(asProse(text))));
}

/**
 * The rule for every channel: a person agrees only to what was shown whole. That is the action's own text,
 * and where it agrees to the card, the question and the request.
 */
export function showsWhole(message: string, wait: Asked, action: Action, typed = false): boolean {
  const values: Record<string, unknown> = action;
  const texts = Object.keys(actions[action.action].fields)
    .map((name) => values[name])
    .filter((value) => typeof value === "string");
  if (!agreesToCard(wait, action, typed)) return includesWhole(message, texts);
  const request = requestIn(wait.detail);
  // A command's title only repeats it.
  if (request?.command === undefined) texts.push(wait.question);
  if (request && action.action === "allow" && action.for_flow_run) texts.push(request.scope_label);
  if (action.action === "allow" && action.always) texts.push(describeRules(request?.rules ?? []));
  // In a command or a file, a line break is not a space.
  return includesWhole(message, texts) && asLines(message).includes(asLines(requestText(wait)));
}
