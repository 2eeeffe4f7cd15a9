import type { Json } from "@/server/flows/json.ts";
import type { Step } from "@/server/flows/step-kinds.ts";
import { asText } from "@/server/text/as-text.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: colour codes begin with one
const COLOURS = /\x1b\[[\d;]*m/g;
const READ = 800;

const withoutColours = (text: string) => text.replace(COLOURS, "");

/** An operation of the server's own says in a sentence how it went. */
export function messageIn(result: Json, step: Step | undefined): string | null {
  if (step?.kind !== "uses" || !result || typeof result !== "object" || Array.isArray(result)) return null;
  if (step.uses === "merge" && result.status === "merged")
    return `Merged as ${asText(result.commit ?? "").slice(0, 7)}.`;
  // Pages show the merge command apart, ready to copy.
  const message = result.summary ?? result.message ?? result.feedback;
  return typeof message === "string" && message ? message : null;
}

/** The part of a result that says most at a glance: how a command ends, and how any other begins. */
export function gistOf(result: Json, kind: Step["kind"]): string {
  const text = asText(result ?? "");
  if (kind !== "run") return text.slice(0, READ);
  return (
    withoutColours(text.trimEnd().slice(-READ))
      .split(/[\r\n]/)
      .at(-1) ?? ""
  );
}
