import { stripVTControlCharacters } from "node:util";
import { LRUCache } from "lru-cache";
import type { PermissionRequest } from "../../engine/permission.ts";
import { causes } from "../../engine/waits.ts";
import type { Core } from "../../store/core.ts";
import { counted } from "../../text/counted.ts";
import { firstLine, oneLine } from "../../text/shorten.ts";
import { spellOut } from "../../text/spell-out.ts";
import { countIn, readRounds } from "../rounds.ts";
import type { NeedsYou } from "../views.ts";

/** About two lines of a row. */
const LONGEST = 110;

/** Rounds are read from history, and do not change during a wait. */
const runLimits = new LRUCache<string, string>({ max: 1000 });

/** One line of plain text with the facts of a wait, for its row on the board. */
export async function whyItWaits(core: Core, id: number, wait: NeedsYou): Promise<string> {
  const text = wait.cause === "run_limit" ? await describeRunLimit(core, id, wait) : describe(wait);
  return oneLine(spellOut(text.slice(0, 20 * LONGEST)), LONGEST);
}

function describe({ cause, question, detail }: NeedsYou): string {
  if (detail?.type === "permission") return describeRequest(detail.request);
  const line = causes[cause].markdown ? withoutMarkup(question) : firstLine(question);
  if (cause === "stop_proposed") return `Proposes to stop: ${line}`;
  if (cause !== "failed" || detail?.type !== "output") return line;
  return `${line} · ${stripVTControlCharacters(detail.text).trim().split("\n").at(-1)}`;
}

function describeRequest({ hosts, command, diffs, title }: PermissionRequest): string {
  if (hosts) return `Asks to connect to ${hosts.join(", ")}`;
  if (command !== undefined) return `Asks to run: ${command}`;
  return diffs?.length
    ? `Asks to edit ${diffs.map(({ path }) => path).join(", ")}`
    : `Asks permission: ${title}`;
}

/** The first line of Markdown that has words. Marks that could belong to a name, as in `a*b*c`, stay. */
function withoutMarkup(markdown: string): string {
  const lines = markdown.slice(0, 20 * LONGEST).split("\n");
  return (lines.find((line) => /[^\s|*_=-]/.test(line) && !/^\s*(```|~~~)/.test(line)) ?? "")
    .replace(/^\s*(#{1,6}|>|[-+*])\s+/, "")
    .replace(/!?\[([^\]]*)\]\([^)]*\)/g, "$1")
    .replace(/(?<!\w)(`+|\*{1,3}|~~|_(?!_))(?=\S)(.+?)(?<=\S)\1(?!\w)/g, "$2");
}

async function describeRunLimit(core: Core, id: number, wait: NeedsYou): Promise<string> {
  const key = `${id} ${wait.wait_id} ${wait.since}`;
  const known = runLimits.get(key);
  if (known) return known;
  const rounds = await readRounds(core, id, wait.step);
  const last = rounds.at(-1);
  if (!last) return wait.question;
  const failing = rounds.map(({ outcome }) => countIn(outcome));
  const trend = failing.some(Number.isNaN) ? last.outcome : `failing tests ${failing.join(" → ")}`;
  const text = `Used its ${counted(last.number, "run")} · ${trend}`;
  runLimits.set(key, text);
  return text;
}
