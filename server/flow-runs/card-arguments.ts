import type { Wait, WaitDetail } from "../engine/state.ts";
import { asText } from "../text/as-text.ts";
import { firstLine } from "../text/shorten.ts";

type Asked = Pick<Wait, "question" | "options"> & { detail?: WaitDetail | null };

/** A shorter value could appear in the question by chance. */
const SHORTEST_QUOTED = 4;

/** The arguments that tell a flow run from others of its flow, except those that its wait already shows. */
export function cardArguments(args: Record<string, unknown>, wait: Asked | null): [string, unknown][] {
  if (wait?.detail?.type === "start") return [];
  const addsNothing = [null, "", wait?.question, wait?.options].map(asText);
  const heading = firstLine(wait?.question ?? "");
  return Object.entries(args).filter(([name, value]) => {
    const text = asText(value);
    const isQuoted = text.length >= SHORTEST_QUOTED && heading.includes(text);
    return !name.startsWith("_") && !addsNothing.includes(text) && !isQuoted;
  });
}
