import { hash } from "node:crypto";
import type { Prisma } from "../store/database.ts";
import type { CommitHook, FlowRunIdentity } from "../store/flow-run.ts";
import { rowInserter } from "../store/insert-rows.ts";

const ANSWERS_READ = 50;
const ANSWERS_OFFERED = 3;

function questionKey({ projectId, name }: FlowRunIdentity, question: string): string {
  return hash(
    "sha256",
    JSON.stringify([projectId, name, question.trim().replace(/\s+/g, " ").toLowerCase()]),
    "base64url",
  );
}

const insertAnswers = rowInserter("PastAnswer", ["key", "answer", "by", "at"]);

/** A terminal session's answers are not kept, since the next one with that question may be someone else's. */
export const rememberAnswers: CommitHook = async (tx, commits) => {
  const rows = commits.flatMap(({ flowRun, events }) =>
    events.flatMap((event) =>
      event.type === "answer" && event.question !== undefined && !flowRun.state.terminal
        ? [
            {
              key: questionKey(flowRun, event.question),
              answer: JSON.stringify(event.answer),
              by: event.actor,
              at: new Date(event.at),
            },
          ]
        : [],
    ),
  );
  await insertAnswers(tx, rows);
};

export type PastAnswer = { answer: string; by: string; at: string; times: number };

/** What people last answered to this question in this flow, the newest first. */
export async function pastAnswers(
  prisma: Prisma,
  flowRun: FlowRunIdentity,
  question: string,
): Promise<PastAnswer[]> {
  const rows = await prisma.pastAnswer.findMany({
    where: { key: questionKey(flowRun, question) },
    orderBy: { id: "desc" },
    take: ANSWERS_READ,
  });
  return [...Map.groupBy(rows, ({ answer }) => answer).values()]
    .slice(0, ANSWERS_OFFERED)
    .flatMap(([last, ...earlier]) =>
      last
        ? [
            {
              answer: JSON.parse(last.answer),
              by: last.by,
              at: last.at.toISOString(),
              times: earlier.length + 1,
            },
          ]
        : [],
    );
}
