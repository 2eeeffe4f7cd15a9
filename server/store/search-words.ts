import { asText } from "../text/as-text.ts";
import { fold } from "../text/fold.ts";
import type { Prisma } from "./database.ts";
import type { CommitHook, FlowRun } from "./flow-run.ts";
import { rowInserter } from "./insert-rows.ts";

const SEARCHED_LENGTH = 1000;
const KEY_LENGTH = 24;
/** Past this many, a word is so common that reading flow runs in order finds a page of them sooner. */
const MAX_CANDIDATES = 300;
/** Past this many, comparing a word's flow runs with another's takes too long for what it rules out. */
const MAX_COMPARED = 20_000;

// Scripts without spaces are searched by the character.
const UNSPACED = "[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}]";
export const WORD = new RegExp(`${UNSPACED}|[[\\p{L}\\p{N}\\p{M}]--${UNSPACED}]+`, "gv");

export function wordsOf(text: string): string[] {
  return [...new Set(fold(text.slice(0, SEARCHED_LENGTH)).match(WORD))];
}

/** Each word after a space, so that both databases find the start of one with a plain LIKE. */
export function searchable(words: string[]): string {
  return ` ${words.join(" ")}`;
}

export function wordsAbout({ name, state }: FlowRun): string[] {
  const values = Object.values(state.args).map(asText);
  return wordsOf([name, state.title ?? "", ...values].join(" "));
}

/** Hex digits sort alike in every collation, so the keys of words that start alike are one range. */
export function keyOf(word: string): string {
  return Buffer.from(word).toString("hex").slice(0, KEY_LENGTH);
}

export const insertWords = rowInserter("SearchWord", ["key", "flowRunId"], "ON CONFLICT DO NOTHING");

export const indexWords: CommitHook = async (tx, commits) => {
  const rows = [];
  for (const { flowRun, events } of commits) {
    for (const event of events) {
      if (event.type !== "started" && event.type !== "edited" && event.type !== "wait") continue;
      const words = event.type === "wait" ? wordsOf(event.question) : wordsAbout(flowRun);
      for (const word of words) rows.push({ key: keyOf(word), flowRunId: flowRun.id });
    }
  }
  await insertWords(tx, rows);
};

type Candidates = Promise<number[] | undefined>;

let latest: { prisma: Prisma; words: string; candidates: Candidates } | undefined;

/**
 * The only flow runs that can have words that start so, or undefined if they are many.
 * A board asks for its columns and their counts in one request, and those share one answer.
 */
export function candidatesFor(prisma: Prisma, starts: string[]): Candidates {
  const words = starts.join(" ");
  if (latest?.prisma !== prisma || latest.words !== words) {
    latest = { prisma, words, candidates: readCandidates(prisma, starts) };
    process.nextTick(() => {
      latest = undefined;
    });
  }
  return latest.candidates;
}

async function readCandidates(prisma: Prisma, starts: string[]): Candidates {
  const read = (sql: string) => prisma.$queryRawUnsafe<{ flowRunId: number }[]>(sql);
  async function ifFew(select: string) {
    const rows = await read(`${select} LIMIT ${MAX_CANDIDATES + 1}`);
    return rows.length > MAX_CANDIDATES ? undefined : rows.map(({ flowRunId }) => Number(flowRunId));
  }
  // Only hex digits go into the text.
  const selects = starts
    .map(keyOf)
    .sort((a, b) => b.length - a.length)
    .map((key) => `SELECT "flowRunId" FROM "SearchWord" WHERE "key" >= '${key}' AND "key" < '${key}g'`);
  for (const select of selects) {
    const candidates = await ifFew(select);
    if (candidates) return candidates;
  }
  if (selects.length < 2) return undefined;

  // Words that are each common may still be rare together.
  const comparable = [];
  for (const select of selects) {
    if ((await read(`${select} LIMIT 1 OFFSET ${MAX_COMPARED}`)).length === 0) comparable.push(select);
  }
  return comparable.length < 2 ? undefined : ifFew(comparable.join(" INTERSECT "));
}
