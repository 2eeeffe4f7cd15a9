import type { FlowRunHead } from "../../store/flow-run.ts";

const address =
  /^\s*(?:(?:hey|hi|ok)[\s,]+)?(?:@?needs[\s_-]?you\s*[,:]|@needs[\s_-]?you\b|@?bot\b[,:]?)\s*/i;

/** The message without a leading "bot," or "Needs You:", if it has one. */
export function afterAddress(text: string): string | undefined {
  return address.test(text) ? text.replace(address, "") : undefined;
}

/** Phrases that are about flow runs, whichever those are. */
const aboutFlows =
  /\b(?:flows?|needs? (?:me|us|you)|what(?:['’]?s| is| are)?(?: \w+)? (?:waiting|running|stuck|blocked))\b/i;

const aboutWaits =
  /\b(?:(?:more|another|extra) (?:tr(?:y|ies)|runs?|attempts?|go(?:es)?|rounds?|budget|tokens)|proposals?|retry)\b/i;

const verbs =
  /\b(?:take|accept|approve|allow|deny|reject|answer|tell|give|raise|rerun|try|stop|cancel|kill|propose|suggest|show|status|doing|going|go|start|run|ship)\b/gi;

const everyday = new Set(
  "about after again all and any are but can for from get has have how into its just make more new not now one our out please should some than that the them then there they this two use was what when will with you your".split(
    " ",
  ),
);

const wordsOf = (text: string) =>
  (text.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu) ?? []).filter((word) => !everyday.has(word));

function namesOf({ name, state }: FlowRunHead): string[] {
  const values = Object.values(state.args).filter((value) => typeof value === "string");
  const texts = [name, state.step, ...(state.wait?.options ?? []), ...values];
  return texts.flatMap((text) => wordsOf(text.slice(0, 120)));
}

/** Whether a message that does not address the bot is worth a model's reading. It only has to be likely. */
export function couldBeMeant(text: string, open: FlowRunHead[]): boolean {
  if (aboutFlows.test(text)) return true;
  if (aboutWaits.test(text) && open.some(({ state }) => state.wait)) return true;
  const [verb] = text.match(verbs) ?? [];
  const said = new Set(wordsOf(text.replace(verb ?? "", "")));
  const numbered = ({ id }: FlowRunHead) => new RegExp(`(?:#|\\b(?:run|card) )${id}\\b`, "i").test(text);
  return open.some((head) => numbered(head) || (verb && namesOf(head).some((word) => said.has(word))));
}
