import type { Json } from "@/server/flows/json.ts";
import type { Step } from "@/server/flows/step-kinds.ts";
import { asText } from "@/server/text/as-text.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: colour codes begin with one
const COLOURS = /\x1b\[[\d;]*m/g;
/** Bold, code, and the marks that begin a heading or a list's item. */
const MARKUP = /\*\*|`|^ *(#+|[-*>]) /gm;
const READ = 800;

export const withoutColours = (text: string) => text.replace(COLOURS, "");

/** An operation of the server's own says in a sentence how it went. */
export function messageIn(result: Json, kind: Step["kind"] | undefined): string | null {
  if (kind !== "uses" || !result || typeof result !== "object" || Array.isArray(result)) return null;
  // Pages show the merge command apart, ready to copy.
  const message = result.summary ?? result.message;
  return typeof message === "string" ? message : null;
}

/** The part of a result that says most at a glance: how an agent begins, and how a command ends. */
export function gistOf(result: Json, kind: Step["kind"]): string {
  const text = messageIn(result, kind) ?? asText(result ?? "");
  if (kind === "run")
    return (
      withoutColours(text.trimEnd().slice(-READ))
        .split(/[\r\n]/)
        .at(-1) ?? ""
    );
  return kind === "prompt" || kind === "uses" ? text.slice(0, READ).replace(MARKUP, "") : text;
}
